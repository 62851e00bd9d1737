# Keys and passwords. A pattern starts at / or ~, or else matches at any depth. Of two entries that match, the later wins.
#
# style     env      NAME=value lines. The card offers a copy with placeholders for all but the plainly harmless values
#           values   the same for named values in any format. A key only if one of them is in doubt
#           sniff    a key only if a private key is in it
#           git, lines   a tool's settings. Any program may read them, and gets placeholders for the secrets
#           dotfile  the same, and a change is about a key only if the file holds one
#           logins, forge, registry, netrc, pgpass   the same for files of logins, in these formats
#           ssh      the same, for the `programs` only
#           shell    the `programs` get a stand-in with the functions and aliases, and the launch PATH
keys:
  - what: a private key
    style: sniff
    paths: ["*.pem", "*.ppk", "*.p8", "*.asc", "*.priv", "*_key", "*-key", "*_rsa", "*_ed25519", "*_ecdsa", "id_*",
            "*key.json", "*credentials*.json", "*service*account*.json", "*adminsdk*.json"]
    except: ["*.pub", "id_*.*"]
  - what: a private key
    paths: [id_rsa, id_dsa, id_ecdsa, id_ecdsa_sk, id_ed25519, id_ed25519_sk, "*.key", "*.p12", "*.pfx", "*.jks",
            /etc/ssl/private/**, /etc/pki/tls/private/**, /etc/ssh/ssh_host_*_key, /etc/wireguard/**]
  - what: an environment file, which often holds secrets
    style: env
    paths: [.env, .env.*, .env~, .env-*, .env_*, ".env *", ".env[0-9]", "*.env", "*.env~", "*.env.local", "*.env.bak", "*.env.backup",
            "*.env.old", "*.env.orig", "*.env.save", "#.env*", ..env*.sw?, .dev.vars, .dev.vars.*, .flaskenv, env.local,
            env.production, env.prod, env.staging, env.development]
    except: [.env*.example, .env*.sample, .env*.template, .env*.dist, .env*-example, .env*_example, .env*-sample,
             .env*_sample, .env*-template, .env*_template, .env.example.*, .env.sample.*, .env.template.*, .env.d.ts,
             "*example.env", "*sample.env", "*template.env", .dev.vars.example, .env-cmdrc*]
  - what: a file of settings, with a secret in it
    style: values
    paths: [.envrc, .envrc.*, .envrc~, "*.tfvars", "*.tfvars.json", "*.tfvars.bak", "*.tfvars~", secrets.yaml,
            secrets.yml, secrets.json, secrets.*.yaml, secrets.*.yml, secrets.*.json, secrets.*~, secrets.*.bak,
            "*.secrets.json", secrets.toml, secrets.ini, secrets.properties, secret.yaml, secret.yml, "*.secrets.yaml", "*.secrets.yml",
            .secrets, .secrets.toml, .secrets.yaml, credentials.yaml, credentials.yml, credentials.toml]
    except: ["*example.tfvars", "*sample.tfvars", .envrc.example, .envrc.sample, .envrc.template, .envrc.dist,
             secrets.example.*, secrets.sample.*, secrets.template.*, secrets.schema.*, secrets.enc.*, secrets.sops.*]
  - what: Terraform's state, which holds the secrets of all that it manages
    paths: ["*.tfstate", "*.tfstate.backup", "*.tfstate.*.backup"]
  - what: part of your SSH keys
    paths: [~/.ssh/**]
    except: [~/.ssh/known_hosts*, ~/.ssh/*.pub, ~/.ssh/allowed_signers]
  - what: a file of cloud credentials
    style: values
    paths: [~/.aws/credentials, .aws/credentials, ~/.s3cfg, ~/.boto, ~/.config/rclone/rclone.conf, ~/.databrickscfg]
  - what: a file of cloud or cluster credentials
    paths: [~/.aws/sso/**, ~/.aws/cli/**, ~/.aws/login/**, ~/.config/gcloud/**, ~/.azure/**, ~/.oci/**, ~/.kube/config*,
            .kube/config, kubeconfig, "*.kubeconfig", /etc/kubernetes/*.conf, /etc/rancher/k3s/k3s.yaml,
            /run/secrets/**, ~/.config/doctl/**, ~/.config/hcloud/**, ~/.fly/config.yml, ~/.vault-token, ~/.terraformrc,
            ~/.terraform.d/credentials*, ~/.pulumi/credentials.json, ~/.config/.wrangler/**, ~/.wrangler/config/**,
            ~/.local/share/com.vercel.cli/auth.json, ~/.config/netlify/**, ~/.config/stripe/**, ~/.supabase/access-token]
    except: [~/.config/stripe/telemetry_id]
  - what: a file of registry, git or database credentials
    paths: [~/.config/glab-cli/**, ~/.config/hub,
            ~/.config/helm/registry/**, .cargo/credentials*, ~/.local/share/uv/credentials/**, ~/.my.cnf,
            ~/.cache/huggingface/*token*, ~/.huggingface/token, ~/.mylogin.cnf, ~/.m2/settings-security.xml]
  - what: a file of registry or git credentials
    style: logins
    paths: [.git-credentials, ~/.config/git/credentials, .pypirc, .cargo/credentials, .cargo/credentials.toml,
            ~/.gem/credentials, ~/.config/pypoetry/auth.toml, ~/.config/composer/auth.json,
            ~/.local/share/uv/credentials/credentials.toml]
  - what: a file of logins for GitHub or GitLab
    style: forge
    paths: [~/.config/gh/hosts.yml, ~/.config/glab-cli/config.yml]
  - what: a file of logins for container registries
    style: registry
    paths: [~/.docker/config.json, ~/.config/containers/auth.json, /run/user/*/containers/auth.json]
  - what: a file of database passwords
    style: pgpass
    paths: [.pgpass]
  - what: an agent's credentials
    paths: [~/.claude/.credentials.json, ~/.codex/auth.json, ~/.gemini/oauth_creds.json,
            ~/.local/share/opencode/auth.json, ~/.config/github-copilot/**]
  - what: part of a keyring or password store
    paths: [~/.gnupg/**, ~/.password-store/**, ~/.local/share/keyrings/**, ~/.local/share/kwalletd/**,
            ~/.local/share/python_keyring/**, ~/.config/op/**, ~/.config/1Password/**, ~/.config/Bitwarden*/**,
            ~/.config/sops/age/**, ~/.config/age/**, "*.kdbx", ~/.Xauthority, /etc/shadow*, /etc/gshadow*,
            /etc/krb5.keytab, /tmp/krb5cc_*, /etc/NetworkManager/system-connections/**]
    except: [~/.gnupg/pubring.*, ~/.gnupg/*.conf]
  - what: part of a browser or mail profile
    paths: [~/.mozilla/**, ~/.config/mozilla/**, ~/.thunderbird/**, ~/.librewolf/**, ~/.config/google-chrome*/**,
            ~/.config/chromium/**, ~/.config/BraveSoftware/**, ~/.config/microsoft-edge*/**, ~/.config/vivaldi/**,
            ~/.config/opera/**, ~/snap/firefox/**, ~/snap/chromium/**, ~/.var/app/org.mozilla.*/**,
            ~/.var/app/com.google.Chrome/**, ~/.pki/nssdb/**]
    except: [~/.config/*/Crash Reports/**]
  - what: a command history, which often holds secrets
    paths: [~/.*_history, ~/.zhistory, ~/.histfile, ~/.local/share/fish/fish_history, ~/.local/share/atuin/**]
  - what: a shell profile, which often holds secrets
    style: shell
    programs: [sh, bash, dash, zsh, ksh, mksh, ash, fish, busybox]
    paths: [~/.profile, ~/.bashrc, ~/.bash_profile, ~/.bash_login, ~/.bash_logout, ~/.bash_aliases, ~/.zshrc, ~/.zshenv,
            ~/.zprofile, ~/.zlogin, ~/.zlogout, ~/.kshrc, ~/.mkshrc, ~/.config/zsh/.z*, ~/.config/fish/config.fish,
            ~/.config/fish/conf.d/*, ~/.config/fish/fish_variables, ~/.aliases, ~/.functions, ~/.bash_functions,
            ~/.zsh_aliases]
  - what: git's settings, with a secret in them
    style: git
    paths: [~/.gitconfig, ~/.gitconfig?*, ~/.config/git/config, ~/.config/git/*.inc, .git/config, .git/config.worktree,
            .git/modules/**/config, .git/config.bak, .git/config.backup, .git/config.old, .git/config.orig, .git/config~]
    except: [~/.gitconfig*.lock, .git/modules/**/refs/**]
  - what: a package manager's settings, which can hold tokens
    style: lines
    paths: [.npmrc, .yarnrc, .yarnrc.yml, .bundle/config, .condarc, .mambarc, .mvn/settings.xml, ~/.bunfig.toml, ~/.config/pnpm/rc]
  - what: a tool's settings, which can hold tokens
    style: lines
    paths: [~/.config/pip/pip.conf, ~/.pip/pip.conf, ~/.config/uv/uv.toml, ~/.cargo/config, ~/.cargo/config.toml,
            ~/.curlrc, ~/.wgetrc, ~/.aws/config, ~/.gradle/gradle.properties, ~/.m2/settings.xml, ~/.bundle/config,
            ~/.npmrc, ~/.yarnrc, ~/.yarnrc.yml, ~/.gemrc, ~/.condarc, ~/.mambarc,
            ~/.conda/.condarc, ~/.conda/condarc, ~/.config/conda/.condarc, ~/.config/conda/condarc, ~/.config/bundle/config,
            ~/.config/gh/config.yml, ~/.config/glab-cli/aliases.yml, ~/.config/hatch/config.toml,
            ~/.config/pnpm/config.yaml, ~/.config/pnpm/auth.ini, ~/.config/pypoetry/config.toml, ~/.config/pdm/config.toml,
            ~/.config/husky/init.sh, ~/.huskyrc, ~/.mavenrc, ~/.config/ccache/ccache.conf, ~/.ccache/ccache.conf]
  - what: a tool's settings, with a secret in them
    style: dotfile
    paths: [~/.vimrc, ~/.vim/vimrc, ~/.config/vim/vimrc, ~/.config/nvim/**/*.lua, ~/.config/nvim/*.vim, ~/.tmux.conf,
            ~/.config/go/env, ~/.config/mise/config.toml, ~/.pydistutils.cfg, ~/.psqlrc, ~/.gdbinit, ~/.pdbrc, ~/.sqliterc,
            ~/.testcontainers.properties, ~/.config/tox/config.ini, ~/.config/virtualenv/virtualenv.ini]
  - what: your SSH settings
    style: ssh
    programs: [ssh]
    paths: [~/.ssh/config, ~/.ssh/config.d/*, ~/.ssh/conf.d/*]
  - what: a file of passwords
    style: netrc
    paths: [.netrc]

# Any other small file that git does not track is a key if it plainly holds a secret.
by_contents:
  # Files with these endings are code, in which only a quoted value or a known shape is taken for a secret.
  source: [c, h, cc, cpp, cxx, hh, hpp, hxx, tcc, inc, inl, ipp, def, s, S, asm, m, mm, rs, go, zig, java, kt, scala,
           cs, fs, swift, dart, py, pyi, pyx, rb, php, pl, pm, lua, ex, exs, erl, hs, ml, clj, js, mjs, cjs, jsx, ts,
           mts, tsx, vue, svelte, css, scss, less, html, svg, map, proto, cmake, d]
  never: [.git/**, "*.lock", "*-lock.json", "*-lock.yaml", "*.lock.json", "*.lockfile", "*.lockb", "*.lock.hcl", go.sum, npm-shrinkwrap.json]

# Files into which a tool copies secrets, and which are read without them. `git pull URL` notes its arguments in the
# reflog, and Python runs a module's bytecode without opening its source.
repeaters: [.git/**/logs/HEAD, .git/**/logs/refs/**, __pycache__/*settings*, __pycache__/*config*, __pycache__/*secret*,
            __pycache__/*cred*, __pycache__/*keys.*, __pycache__/local.*, __pycache__/dev*, __pycache__/prod.*,
            __pycache__/production.*]

# Programs that get no copy in a key's place, so that their card is about the real file.
no_copy:
  would_commit: [git, jj, hg, sl, svn]
  would_notice: [cp, install, mv]  # They stop if the file that they opened is not the one that they saw.

# Programs that refuse to save unless the file that they opened is the one that they saw.
checks_what_it_saves: [vi, ex, vim*, gvim]

# Programs that go through a folder, or through many files. The answer about one key holds for the others that they meet there.
walkers: [cat, head, tail, wc, awk, sed, file, md5sum, sha256sum, grep, egrep, fgrep, rg, ag, ack, ugrep, find, bfs, fd, fdfind, xargs,
          tar, zip, rsync, cp, diff, git grep]

# Secrets that must match what is stored elsewhere, or that travel by a protocol that Stopline does not speak.
must_be_real:
  names: [ENCRYPTION, ENCRYPT, CIPHER, FERNET, SALT, PEPPER, MASTER, PRIVATE, HMAC, SIGNING, SMTP, MAIL, EMAIL, LDAP,
          FTP, SFTP, MONGO, MONGODB, AMQP, RABBITMQ, KAFKA]
  values: [mongodb, amqp, smtp, ldap, ftp, sftp, nats, mqtt, sqlserver, mssql, "jdbc:sqlserver", "jdbc:oracle", -----BEGIN]

# Files in which a program remembers what was typed. For that program they are empty, and what it writes is dropped.
history:
  - what: a program's history
    programs: [sh, bash, dash, zsh, ksh, fish, vi, vim*, view, less, python*, node, psql, mysql, mariadb, sqlite3,
               redis-cli, irb, ruby, wget, gdb]
    paths: [~/.*_history*, ~/.zhistory*, ~/.histfile*, ~/.local/share/fish/fish_history*, ~/.viminf*, ~/.lesshs*,
            ~/.local/state/lesshs*, ~/.wget-hsts, ~/.zcompdump*]
