# Where things are. A pattern starts at / or ~, or else matches at any depth.

# Folders that can be read and run from, with all that is in them.
system:
  [/usr, /bin, /sbin, /lib, /lib32, /lib64, /libx32, /etc, /opt, /sys, /proc, /nix, /gnu, /snap, /home/linuxbrew,
   /run/current-system, /run/systemd/resolve, /run/systemd/userdb, /run/systemd/system, /run/resolvconf, /run/udev/data,
   /run/NetworkManager, /run/utmp, /run/host/fonts, /mnt/wsl/resolv.conf, /var/cache/fontconfig, /var/cache/man,
   /var/cache/apt, /var/cache/ldconfig, /var/lib/apt, /var/lib/dpkg, /var/lib/rpm, /var/lib/pacman, /var/lib/snapd,
   /var/lib/flatpak, /var/lib/gems, /var/lib/texmf, /var/lib/vim, /var/lib/ghc, /var/lib/sss/mc, /var/lib/misc,
   /var/lib/dbus/machine-id, /var/lib/ca-certificates, /var/lib/locales, /var/lib/dictionaries-common, /var/lib/aspell]

# The same, under the home. Stopline adds whatever else PATH leads to.
toolchains:
  [~/.pyenv, ~/.nvm, ~/.rustup, ~/.cargo/bin, ~/.rbenv, ~/.rvm, ~/.asdf, ~/.sdkman, ~/.volta, ~/.fnm, ~/.bun/bin,
   ~/.deno/bin, ~/.ghcup, ~/.opam, ~/.elan, ~/.dotnet, ~/.nix-profile, ~/.linuxbrew, ~/.local/lib, ~/.local/pipx,
   ~/.local/share/uv/python, ~/.local/share/uv/tools, ~/.local/share/pipx, ~/.local/share/mise, ~/.local/share/fnm,
   ~/.local/share/gem, ~/.local/share/virtualenvs/*, ~/.local/share/fonts, ~/.virtualenvs, ~/.gem/ruby, ~/go/bin, ~/sdk,
   ~/.cache/ms-playwright, ~/.cache/puppeteer, ~/.cache/Cypress, ~/.cache/pypoetry/virtualenvs/*, ~/.fonts, ~/.terminfo,
   ~/.docker/cli-plugins]

# Variables that name a toolchain's folder.
toolchain_variables:
  [ANDROID_HOME, ASDF_DATA_DIR, CONDA_PREFIX, DOTNET_ROOT, GOROOT, JAVA_HOME, MISE_DATA_DIR, NVM_DIR,
   PLAYWRIGHT_BROWSERS_PATH, PYENV_ROOT, RBENV_ROOT, RUSTUP_HOME, SDKMAN_DIR, UV_PYTHON_INSTALL_DIR, VIRTUAL_ENV,
   VOLTA_HOME]

# Variables that name a file or folder of certificates to trust.
certificate_variables:
  [AWS_CA_BUNDLE, CARGO_HTTP_CAINFO, CONDA_SSL_VERIFY, CURL_CA_BUNDLE, DENO_CERT, GIT_SSL_CAINFO,
   GRPC_DEFAULT_SSL_ROOTS_FILE_PATH, NIX_SSL_CERT_FILE, NODE_EXTRA_CA_CERTS, NPM_CONFIG_CAFILE, npm_config_cafile, PIP_CERT,
   PGSSLROOTCERT, REQUESTS_CA_BUNDLE, SSL_CERT_FILE]
# With those that the variables name, these get the session's authority added when a program opens them.
trust_bundles:
  [certifi/cacert.pem, botocore/cacert.pem, ssl/cacert.pem, httplib2/cacerts.txt, _credentials/roots.pem, grpc/roots.pem,
   stripe/data/ca-certificates.crt, excon*/data/cacert.pem, ca-bundle/res/cacert.pem, Mozilla/CA/cacert.pem,
   priv/cacerts.pem, security/cacerts, java/cacerts, /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem]

# Code in a shared cache later runs outside, so each project gets caches of its own. Variable: folder.
cache_variables:
  XDG_CACHE_HOME: xdg
  PIP_CACHE_DIR: pip
  UV_CACHE_DIR: uv
  npm_config_cache: npm
  BUN_INSTALL_CACHE_DIR: bun
  GOCACHE: go-build
  GOMODCACHE: go-mod
  CCACHE_DIR: ccache
  CONDA_PKGS_DIRS: conda
  BUILDX_CONFIG: buildx
  NUGET_PACKAGES: nuget
  VIRTUALENV_OVERRIDE_APP_DATA: virtualenv

# direnv and mise keep a packed copy of what they have set, secrets included. Without it, they start afresh.
dropped_variables: [DIRENV_DIFF, DIRENV_WATCHES, DIRENV_DIR, DIRENV_FILE, __MISE_DIFF, __MISE_SESSION, __MISE_WATCH]

# Checks for a newer version, and reports of use, would raise a card for a host that the work does not need.
default_variables:
  npm_config_update_notifier: "false"
  NO_UPDATE_NOTIFIER: "1"
  PIP_DISABLE_PIP_VERSION_CHECK: "1"
  GH_NO_UPDATE_NOTIFIER: "1"
  CHECKPOINT_DISABLE: "1"
  DENO_NO_UPDATE_CHECK: "1"
  PDM_CHECK_UPDATE: "false"
  YARN_ENABLE_TELEMETRY: "0"
  NEXT_TELEMETRY_DISABLED: "1"
  NUXT_TELEMETRY_DISABLED: "1"
  ASTRO_TELEMETRY_DISABLED: "1"
  TURBO_TELEMETRY_DISABLED: "1"
  TURBO_NO_UPDATE_NOTIFIER: "1"
  STORYBOOK_DISABLE_TELEMETRY: "1"
  DOTNET_CLI_TELEMETRY_OPTOUT: "1"
  SCARF_ANALYTICS: "false"
# These are set unless the file exists. Poetry looks for a keyring by D-Bus at each install, even with no login stored.
default_unless_configured:
  POETRY_KEYRING_ENABLED: ["false", ~/.config/pypoetry/auth.toml]

# Large downloads that would be lost from sight when XDG_CACHE_HOME moves. They stay where they are, if they exist.
kept_in_place:
  PLAYWRIGHT_BROWSERS_PATH: ~/.cache/ms-playwright
  CYPRESS_CACHE_FOLDER: ~/.cache/Cypress
  COREPACK_HOME: ~/.cache/node/corepack
  POETRY_VIRTUALENVS_PATH: ~/.cache/pypoetry/virtualenvs
# These stay even before they exist, unless the tool has this settings file, which may name another place.
kept_unless_configured: {POETRY_VIRTUALENVS_PATH: ~/.config/pypoetry/config.toml}

# A project's own virtual environments, which a session may change like a .venv in the workspace. {} is a hash of the
# project's path, with the text on the right added.
environments:
  ~/.cache/pypoetry/virtualenvs/*-{}-py*: ""
  ~/.local/share/hatch/env/virtual/*/{}: ""
  ~/.local/share/hatch/env/.metadata/{}: ""
  ~/.local/share/virtualenvs/*-{}*: /Pipfile
python_project_files: [pyproject.toml, Pipfile, setup.py, requirements.txt]

# What `caches: shared` opens instead.
shared_caches:
  [~/.cache, ~/.npm, ~/.bun/install/cache, ~/.local/share/virtualenv, ~/go/pkg, ~/.ccache, ~/.nuget/packages]

# A build that is handed to a daemon outside runs there, unguarded. These options give the session daemons of its own.
own_daemons:
  GRADLE_OPTS: '"-Dorg.gradle.daemon.registry.base={temp}/gradle-daemons"'

# Variables that move a tool's folder, with the caches and settings in it.
moved_folders:
  {DOCKER_CONFIG: ~/.docker,
   CARGO_HOME: ~/.cargo, GRADLE_USER_HOME: ~/.gradle, MAVEN_USER_HOME: ~/.m2, GNUPGHOME: ~/.gnupg, PYENV_ROOT: ~/.pyenv,
   RBENV_ROOT: ~/.rbenv, PNPM_HOME: ~/.local/share/pnpm, COREPACK_HOME: ~/.cache/node/corepack,
   YARN_GLOBAL_FOLDER: ~/.yarn/berry, WORKON_HOME: ~/.local/share/virtualenvs, XDG_CACHE_HOME: ~/.cache,
   POETRY_VIRTUALENVS_PATH: ~/.cache/pypoetry/virtualenvs, XDG_DATA_HOME: ~/.local/share, XDG_STATE_HOME: ~/.local/state}

# Folders in which each process keeps a file of its own, whatever TMPDIR says. They are treated like /tmp itself.
shared_by_processes: [/tmp/hsperfdata_*]

devices: [/dev/null, /dev/zero, /dev/full, /dev/random, /dev/urandom, /dev/tty, /dev/ptmx, /dev/pts/ptmx]

listable: [/dev, /dev/pts, /run, /var, /home, ~/.cache/pypoetry/virtualenvs, ~/.local/share/virtualenvs]

# Harmless settings outside the workspace, which any program may read.
quiet:
  [.editorconfig, ~/.ssh/known_hosts*, ~/.ssh/*.pub, ~/.ssh/allowed_signers, ~/.gitignore*, ~/.gitattributes,
   ~/.gitmessage*, ~/.git-templates/**, ~/.config/git/ignore, ~/.config/git/attributes, ~/.config/git/allowed_signers,
   ~/.inputrc, ~/.dircolors, ~/.vimrc, ~/.vim/**, ~/.config/vim/**, ~/.config/nvim/**, ~/.local/share/nvim/**,
   ~/.nanorc, ~/.lesskey, ~/.selected_editor, ~/.tmux.conf, ~/.ripgreprc, ~/.config/fd/ignore, ~/.config/bat/**,
   ~/.config/ruff/**, ~/.config/go/env, ~/.config/go/telemetry/**, ~/.config/fontconfig/**, ~/.config/matplotlib/**,
   ~/.config/user-dirs.*, ~/.config/mimeapps.list, ~/.local/share/mime/**, ~/.config/mise/config.toml, ~/.cargo/env,
   ~/.pydistutils.cfg, ~/.gdbinit, ~/.sqliterc, ~/.psqlrc, ~/.config/Code/User/keybindings.json,
   ~/.docker/contexts/meta/**, ~/.docker/features.json, ~/.testcontainers.properties, ~/.pdbrc, ~/.pylintrc,
   ~/.config/pylintrc, ~/.config/black, ~/.mypy.ini, ~/.config/mypy/config, ~/.config/pycodestyle, ~/.isort.cfg,
   ~/.config/tox/config.ini, ~/.config/virtualenv/virtualenv.ini, ~/.config/uv/.python-version, ~/.m2/toolchains.xml,
   ~/.rustfmt.toml, ~/.config/rustfmt/*.toml, ~/.golangci.*, ~/.shellcheckrc, ~/.config/shellcheckrc, ~/.cmake/packages/**,
   ~/.config/yamllint/config, ~/.tool-versions, ~/.asdfrc, ~/.nvmrc, ~/.local/state/gh/**, ~/.config/stripe/telemetry_id]

# Tools look for these in each folder above the one that they run in.
quiet_in_parent_folders:
  [.gitignore, .ignore, .rgignore, .fdignore, .tool-versions, .python-version, .node-version, .nvmrc, .ruby-version,
   package.json, tsconfig.json, pnpm-workspace.yaml, .browserslistrc, .prettierrc*, .eslintrc*, pyproject.toml,
   setup.cfg, tox.ini, pytest.ini, ruff.toml, .ruff.toml, Cargo.toml, rust-toolchain*, rustfmt.toml, .rustfmt.toml,
   .clippy.toml, clippy.toml, .clang-tidy, .shellcheckrc, mypy.ini, .mypy.ini, .isort.cfg,
   go.work, go.mod, .clang-format, AGENTS.md, CLAUDE.md, GEMINI.md]

# Writes outside the workspace that their programs do well without. They are refused with no card and no message.
needless:
  [__pycache__/**, ~/.config/go/telemetry/**, ~/.config/go, ~/.config/configstore/**, ~/.pki/**, ~/.local/share/pki/**,
   /var/cache/fontconfig/**, /usr/**/.uuid, ~/.config/chromium/Crash Reports/**, ~/.config/google-chrome/Crash Reports/**,
   ~/.config/chromium, ~/.config/google-chrome, ~/.vim/.netrwhist, ~/.local/state/nvim/**, ~/.ssh/known_hosts.*,
   /tmp/hsperfdata_*/*, ~/.config/procps/**, ~/.config/htop/**, ~/.config/matplotlib/**, ~/.local/share/nano/**,
   ~/.rustup, ~/.config/nextjs-nodejs/**, ~/.config/astro/**, ~/.config/turborepo/**, ~/.config/uv/uv-receipt.json,
   ~/.docker, ~/.docker/.buildNodeID*, ~/.docker/.token_seed*, ~/.local/state/gh/**, ~/.config/stripe,
   ~/.config/stripe/telemetry_id, /usr/lib/chromium/extensions, "~/.*.sw[px]", "~/.*/**/.*.sw[px]"]

# Other people's published code. The keys in it are test fixtures.
packaged: [node_modules/**, site-packages/**, dist-packages/**, /usr/lib/**, /usr/share/**, /usr/local/lib/**, /nix/store/**]

# Folders in the workspace that a build or an install brings back, bar any file that git tracks. Undo leaves them out.
# Only a tool gives these names.
tools_folders:
  ["**/node_modules", "**/__pycache__", "**/.tox", "**/.nox", "**/.pytest_cache", "**/.mypy_cache", "**/.ruff_cache",
   "**/.hypothesis", "**/*.egg-info", "**/.next", "**/.nuxt", "**/.svelte-kit", "**/.turbo", "**/.parcel-cache",
   "**/.gradle", "**/.dart_tool", "**/.terraform/providers", "**/CMakeFiles", "**/autom4te.cache"]
# People give these too, so git must ignore the folder, or it must hold one of the markers.
build_folders:
  ["**/.venv", "**/venv", "**/target", build, dist, _build, coverage, htmlcov, packages/*/dist,
   packages/*/build, apps/*/dist, apps/*/build]
build_folder_markers: [pyvenv.cfg, CACHEDIR.TAG, CMakeCache.txt]
# Endings of what compilers write. `rm -r` of such a file is judged as a plain `rm`.
compiled_files: [.o, .a, .so, .lo, .la, .lai, .gcda, .gcno, .pyc, .class, .tsbuildinfo]
