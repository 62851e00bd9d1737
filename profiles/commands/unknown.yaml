# A program that no file names, with a subcommand that deletes. It asks as it connects to something outside the session.
- others: <unknown>
  options: -h|--help
  unless: --dry-run --dryrun --what-if
  code: unknown.deleting_subcommand
  words:
    deleting: >-
      delete del destroy remove rm rmdir purge prune drop wipe erase truncate terminate teardown nuke flush clear expunge
      deprovision decommission obliterate
    # What follows one of these is a name or a text, and no subcommand.
    final: >-
      help man docs search find grep query list ls get show view describe inspect explain logs test add install create
      cache plugin plugins extension extensions alias config
    flags: --delete --delete-all --destroy --purge --drop
  rules:
    - id: unknown-delete
      action: delete
      reason: its subcommand deletes something, and Stopline has no rule that says what
      alternative: a rule file in ~/.config/stopline/commands can say what this program does
      match:
        - acmectl projects delete shop --yes
        - acmectl --profile prod db drop orders
        - acmectl --force destroy
        - acmectl apps:destroy shop
        - acmectl delete-bucket uploads
        - acmectl deleteIndex products
        - acmectl DEL sessions
        - acmectl queues clear jobs
        - acme-topics --delete --topic orders
        - ./scripts/admin.sh purge users
        - python -m acme.cli users remove ann
        - npx acme-cli sites rm shop
        - ssh web acmectl queues purge jobs
        - etcdctl del --prefix /shop
      no_match:
        - acmectl projects list
        - acmectl projects delete shop --dry-run
        - acmectl projects delete --help
        - acmectl help delete
        - acmectl search remove
        - acmectl projects rename --to delete
        - acmectl deploy src/delete.js
        - acmectl notes post 'delete the old one'
        - acmectl deleted
        - acmectl cache purge
        - pip uninstall -y six
        - npm prune
        - cargo remove serde
        - apt-get purge nginx
        - poetry remove requests
        - conda env remove -n old
        - go test ./... -run delete
        - pytest -k delete
        - make destroy
        - grep -r delete src
        - echo delete everything
        - tr --delete x
        - git-lfs prune

# These work on this machine, or their `remove` and `prune` are about packages and build output.
- others: apt apt-get apt-cache apt-mark aptitude dpkg dnf yum rpm zypper pacman apk brew port nix nix-env nix-store nix-collect-garbage guix snap flatpak
- others: pip pip-sync pip-compile pipx rye virtualenv tox nox pyenv corepack nvm fnm volta n asdf mise rbenv rvm sdk rustup ghcup opam juliaup
- others: go gofmt cabal stack dune lein clojure sbt mill coursier cs rebar3 luarocks cpan cpanm conan vcpkg spack xmake zig nimble shards paket
- others: pkg nala opkg yay paru emerge tlmgr devbox flox krew aqua proto pkgx fvm tfenv jspm bower meteor cordova ionic vp
- others: gleam dub haxelib elm-json spago esy scarb fpm alr pio platformio arduino-cli carthage cargo-binstall cargo-remove cargo-rm
- others: docusaurus gatsby next nuxt nuxi astro hugo jekyll webpack parcel wireit moon tput
- others: make gmake cmake ctest ninja meson bazel bazelisk buck2 pants scons ant just task mage ccache sccache turbo nx rush ng expo vite tsc
- others: cc c++ gcc g++ clang clang++ ld as ar ranlib strip objcopy nm objdump readelf rustc javac kotlinc perl lua gdb lldb
- others: pytest py.test unittest jest vitest mocha playwright cypress rspec phpunit cargo-nextest ruff mypy eslint prettier husky
- others: git-lfs git-annex git-credential-store git-credential-cache git-credential-manager git-credential-libsecret git-remote-http git-remote-https git-submodule hg jj svn dvc
- others: docker-buildx docker-credential-desktop docker-credential-pass docker-credential-secretservice ansible-galaxy jupyter jupyter-kernelspec code stopline
- others: grep egrep fgrep rg ag ack fd fdfind sed awk gawk jq yq tr cut sort uniq comm diff cmp patch head tail wc cat tac tee less more bat
- others: ls tree stat file du cp ln mkdir touch chmod chown tar zip unzip gzip 7z basename dirname realpath readlink which whereis man info tldr
- others: vi vim nvim nano emacs tmux screen ps pgrep pkill kill ip nft iptables systemctl journalctl crontab gpg ssh-add ssh-keygen openssl
- others: echo printf test [ true false yes expr cd pushd source . export declare local readonly typeset set unset read alias type help eval trap
- others: claude codex gemini opencode aider goose
