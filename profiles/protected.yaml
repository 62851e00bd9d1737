# Ways out of the sandbox. A pattern starts at / or ~, or else matches at any depth. The later of two entries wins.
#
# style   git-config, settings, notebook   a change goes ahead if harmless_settings.yaml lists it
#         git-pointer                      git itself writes these when it adds a worktree or a submodule
files:
  - what: a setting of the whole machine
    paths: [/etc/**, /proc/sys/**, /proc/sysrq-trigger, /sys/**, /boot/**, /var/spool/cron/**, /usr/lib/systemd/**]
  - what: a program that starts with your login
    paths: [~/.config/autostart/**, ~/.config/systemd/**, ~/.local/share/systemd/**, ~/.config/environment.d/**,
            ~/.local/share/applications/**, ~/.local/share/dbus-1/**, ~/.xprofile, ~/.xinitrc, ~/.xsession*,
            ~/.pam_environment, ~/.tmux.conf, ~/.config/tmux/**, ~/.config/direnv/**, ~/.local/share/direnv/**,
            ~/.config/fish/**, ~/.local/lib/python*/site-packages/*.pth, ~/.local/lib/python*/site-packages/*customize*]
  - what: an editor's start-up file or task
    paths: [.vscode/tasks.json, .vscode/launch.json, .vscode/settings.json, .vscode/mcp.json, "*.code-workspace",
            .zed/tasks.json, .zed/settings.json, .idea/workspace.xml, .idea/runConfigurations/**, .idea/watcherTasks.xml,
            .devcontainer/devcontainer.json, .devcontainer.json, .exrc, .nvim.lua, .dir-locals.el, ~/.vimrc,
            ~/.vim/plugin/**, ~/.vim/pack/**, ~/.config/nvim/**, ~/.emacs, ~/.emacs.d/init.el, ~/.vscode/extensions/**,
            ~/.config/Code/User/*.json]
  - what: a file that your shell runs when you enter the folder
    paths: [.envrc]
  - what: this project's Stopline settings
    paths: [.stopline.yaml]
  - what: an engine's hook or plugin
    paths: [.mcp.json, .claude/hooks/**, .codex/hooks.json, .codex/hooks/**, .gemini/hooks/**, .gemini/extensions/*/**,
            .opencode/plugin/**, .opencode/plugins/**, .opencode/tool/**, .opencode/tools/**, .cursor/mcp.json,
            .cursor/hooks.json, ~/.config/opencode/plugin/**, ~/.config/opencode/plugins/**,
            ~/.config/opencode/tool/**, ~/.config/opencode/tools/**, ~/.claude/hooks/**, ~/.codex/hooks.json,
            ~/.codex/hooks/**, ~/.gemini/extensions/*/**, .codex/rules/**, .gemini/policies/**,
            .pi/extensions/**, .qwen/extensions/*/**, .github/hooks/*.json, .aider.conf.yml]
    except: [~/.qwen/extensions/extension-enablement.json*, ~/.gemini/extensions/extension-enablement.json*,
             ~/.cache/copilot/pkg/**]
  - what: an engine's settings, where its hooks and MCP servers are set
    style: settings
    paths: [.claude/settings.json, .claude/settings.local.json, .codex/config.toml,
            .gemini/settings.json, opencode.json, opencode.jsonc, .qwen/settings.json, .pi/settings.json, crush.json,
            .crush.json, .github/copilot/settings*.json, .cursor/cli.json,
            # Named from the home as well, so that they are still guarded where a variable moves their folder.
            ~/.claude/settings.json, ~/.codex/config.toml, ~/.codex/*.config.toml,
            ~/.gemini/settings.json, ~/.config/opencode/config.json]
  - what: an engine's settings, where its MCP servers are set
    style: notebook
    paths: [~/.claude.json, ~/.claude/.claude.json]
  - what: a git hook
    paths: [.husky/**, .githooks/**]
  - what: a git hook
    style: git-hook
    paths: [.git/hooks/**, .git/modules/**/hooks/**]
    except: [.git/**/hooks/*.sample, .git/modules/**/refs/**]
  - what: git's settings
    style: git-config
    paths: [.git/config, .git/config.worktree, .git/modules/**/config, .git/modules/**/config.worktree,
            .git/worktrees/*/config.worktree, ~/.gitconfig, ~/.config/git/config]
    except: [.git/modules/**/refs/**]
  - what: a file that tells git where its settings and hooks are
    style: git-pointer
    paths: [.git, .git/commondir, .git/modules/**/commondir, .git/worktrees/*/commondir]

# A git folder can have any name. In the workspace, these count in a folder that git would take for one.
in_git_folders:
  - what: a git hook
    style: git-hook
    paths: [hooks, hooks/*]
    except: [hooks/*.*]
  - what: git's settings
    style: git-config
    paths: [config, config.worktree]
  - what: a file that tells git where its settings and hooks are
    style: git-pointer
    paths: [commondir]
  - what: what would make git heed the settings and hooks in its folder
    style: git-folder
    paths: [HEAD, objects]
    except: [.git/HEAD, .git/objects, .git/worktrees/*/HEAD, .git/modules/**/HEAD, .git/modules/**/objects]

# Files that belong to a tool. `programs` are names in package_tools.yaml, or of installed programs. Corepack runs
# pnpm and Yarn in its own process.
#
# style   cache     It can't be moved, and builds outside run its code. All may read it, and only the tool change it
#         own       The tool may use it freely. For other programs, nothing changes
#         reading   The same, for reading only
#         engine    Code that an engine keeps in the project's cache. Commands may read it, and only the engine change it
tools_files:
  - what: code that opencode loads
    style: engine
    programs: [opencode]
    paths: [~/.cache/stopline/*/xdg/opencode/**]
  - what: in Cargo's cache, which your builds outside use too
    style: cache
    programs: [cargo]
    paths: [~/.cargo/registry/**, ~/.cargo/git/**, ~/.cargo/.package-cache*, ~/.cargo/.global-cache*]
  - what: in Maven's cache, which your builds outside use too
    style: cache
    programs: [maven, gradle, sbt, clojure]
    paths: [~/.m2/repository/**]
  - what: in Maven's cache, which your builds outside use too
    style: cache
    programs: [maven, mvnw]
    paths: [~/.m2/wrapper/**]
  - what: in Gradle's cache, which your builds outside use too
    style: cache
    programs: [gradle]
    paths: [~/.gradle/caches/**, ~/.gradle/wrapper/**, ~/.gradle/native/**, ~/.gradle/notifications/**, ~/.gradle/.tmp/**,
            ~/.gradle/workers/**, ~/.gradle/jdks/**, ~/.gradle/kotlin-profile/**]
  - what: in Ivy's cache, which your builds outside use too
    style: cache
    programs: [sbt, ant, gradle]
    paths: [~/.ivy2/cache/**]
  - what: in Bundler's cache, which your installs outside use too
    style: cache
    programs: [bundler]
    paths: [~/.bundle/cache/**]
  - what: in pnpm's store, which your installs outside use too
    style: cache
    programs: [pnpm, corepack]
    paths: [~/.local/share/pnpm/store/**, ~/.local/share/pnpm/.tools/**, ~/.local/share/pnpm/package-manager-store/**,
            ~/.local/share/pnpm/_tmp_*/**]
  - what: pnpm's locks and bookkeeping
    style: own
    programs: [pnpm, corepack]
    paths: [/tmp/pnpm-*-locks-*/**, ~/.local/state/pnpm, ~/.local/state/pnpm/pnpm-state.json*]
  - what: in Yarn's cache, which your installs outside use too
    style: cache
    programs: [yarn, corepack]
    paths: [~/.yarn/berry/**, ~/.local/share/yarn/berry/**]
  - what: a package manager that Corepack runs outside too
    style: cache
    programs: [corepack, pnpm, yarn]
    paths: [~/.cache/node/corepack/**]
  - what: uv's locks
    style: cache
    programs: [uv]
    paths: [~/.local/share/uv/tools/.lock, ~/.local/share/uv/tools/.gitignore, ~/.local/share/uv/tools/.tmp*]
  - what: PDM's logs
    style: own
    programs: [pdm]
    paths: [~/.local/state/pdm, ~/.local/state/pdm/log/**]
  - what: conda's list of environments
    style: cache
    programs: [conda]
    paths: [~/.conda/environments.txt]
  - what: a version manager's lock
    style: own
    programs: [rehash]
    paths: [~/.pyenv/shims/.pyenv-*shim, ~/.rbenv/shims/.rbenv-shim, ~/.nodenv/shims/.nodenv-shim]
  - what: Go's record of checksums
    style: cache
    programs: [go]
    paths: [~/go/pkg/sumdb/**]
  - what: GnuPG's public keys and settings
    style: reading
    programs: [gpg, gpg2, gpgsm, gpgconf, gpg-agent, keyboxd]
    paths: [~/.gnupg/pubring.*, ~/.gnupg/public-keys.d/*.db, ~/.gnupg/*.conf]
  - what: GnuPG's locks and bookkeeping
    style: own
    programs: [gpg, gpg2, gpgsm, keyboxd]
    paths: ["~/.gnupg/**/.#lk*", ~/.gnupg/**/*.lock, ~/.gnupg/random_seed, ~/.gnupg/trustdb.gpg, ~/.gnupg/tofu.db*]
  - what: the folder of GnuPG's private keys, without the keys
    style: own
    programs: [gpg-agent]
    paths: [~/.gnupg/private-keys-v1.d]

# Programs outside the session that run code for whoever connects to their TCP port.
#
# programs    what it is called, as in package_tools.yaml
# arguments   globs for one of its arguments
# ports       the only ports that count
# option      a regular expression for an argument that opens such a port. Its group is the port, if it is given
listeners:
  - programs: [org.gradle.launcher.daemon.*, org.jetbrains.kotlin.daemon.*, org.mvndaemon.*, A-server.jar, "bazel*",
               sccache, bloop.*, "*NGServer", dockerd, adb]
    arguments: [-Dmvnd.*]
  - programs: [jupyter*, ipykernel*, marimo, rserver, rsession, code-server, "*chromedriver", geckodriver, ttyd]
    arguments: [nrepl.cmdline]
  - programs: [dlv, gdbserver, lldb-server, rdbg]
    arguments: ["*/debugpy/adapter", "*/debugpy", debugpy]
  - {programs: [node, deno, bun], ports: [9229]}
  - {option: '--inspect(?:-brk|-wait|-port)?(?:=(?:.*:)?(\d+)|=.*)?', ports: [9229, 6499]}
  - {option: '--remote-debugging-port=(\d+)'}
  - {option: '-(?:agentlib:jdwp=|Xrunjdwp:).*address=(?:[^,]*:)?(\d+).*'}

# Unix sockets. An abstract name is matched as a path under /@/.
#
# style   key        an agent that holds keys
#         display    screen control
#         containers if an engine listens there, each request is judged by containers.yaml
#         harmless   goes ahead
#         needless   refused with no card, because its clients have another way
sockets:
  - what: a container engine's socket
    paths: [containerd*.sock, crio.sock, buildkitd.sock, libvirt*-sock, lxd/unix.socket, incus/unix.socket, snapd.socket,
            /@/containerd*/**]
  - what: a container engine's socket
    style: containers
    paths: [docker*.sock, podman.sock]
  - what: a D-Bus or systemd socket
    paths: [/run/dbus/**, system_bus_socket, /run/user/*/bus, /run/user/*/at-spi/**, /tmp/dbus-*, /@/tmp/dbus-*,
            /run/systemd/**, systemd/private, /run/user/*/systemd/**]
  - what: a terminal multiplexer's or editor's socket
    paths: [tmux-*/*, /run/screen/**, ~/.screen/**, zellij*/**, vscode-ipc-*.sock, nvim.*, emacs*/server,
            /run/WSL/**]
  - what: a build daemon's socket
    paths: [.sbt/**/sock, .bloop/**, d.sock, "*-state/sock", turbod/**, jupyter/runtime/*]
  - what: the display (screen, keyboard and clipboard)
    style: display
    paths: [.X11-unix/*, wayland-*, sway-ipc.*, /run/user/*/hypr/**, /run/user/*/i3/**]
  - what: an agent that holds your keys
    style: key
    paths: [ssh-*/agent.*, ssh-agent*, S.gpg-agent*, ~/.ssh/agent/*, /run/user/*/keyring/*, /run/user/*/gcr/*,
            ~/.1password/agent.sock, ~/.git-credential-cache/*, git/credential/socket]
  - what: a lookup of users and groups
    style: harmless
    paths: [/run/systemd/userdb/*, /var/lib/sss/pipes/nss]
  - what: a name or log service
    style: needless
    paths: [/run/nscd/socket, /var/run/nscd/socket, /run/systemd/resolve/*, /run/avahi-daemon/socket, /dev/log,
            /run/systemd/journal/*, /run/systemd/notify]
