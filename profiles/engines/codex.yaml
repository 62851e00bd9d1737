# Codex. examples/engine.yaml explains the fields.
version: 0.177.4
names: [codex, codex.js, codex@*, codex-*-linux-*]
programs: ["*/@openai/codex*/bin/codex*", "*/@openai/codex*/codex/codex", "*/codex-code-mode-host",
           "*/bin/codex", "*/codex-*-linux-*"]
folders: {home: {usual: ~/.codex, moved_to: "${CODEX_HOME}"}}
state: ["${home}", ~/.agents/skills]
readable: ["${home}/skills", ~/.agents/skills, "${home}/plugins", "${home}/prompts", "${home}/AGENTS*.md", "${home}/tmp",
           "${home}/packages", "${home}/memories"]
readable_if_new: ["${home}/shell_snapshots", "${home}/generated_images"]
credentials: ["${home}/auth.json*", "${home}/.credentials.json"]
variable_files: ["${home}/.env"]
secret_variables: [OPENAI_API_KEY, CODEX_API_KEY, CODEX_ACCESS_TOKEN]

hosts: [api.openai.com, auth.openai.com, chatgpt.com]
login_pages: [https://auth.openai.com/oauth/authorize]
keyring: [Codex Auth, Codex MCP Credentials, codex]
mcp_files: ["${home}/config.toml", .codex/config.toml]
url_variables: [OPENAI_BASE_URL, CODEX_OSS_BASE_URL]
settings_files: ["${home}/config.toml"]
url_pattern: '(?m)^[^#\n]*base_url\s*=\s*["'']([^"'']+)'
key_pattern: '(?m)^[^#\n]*bearer_token\s*=\s*["'']([^"'']+)'
variable_pattern: '(?m)^[^#\n]*env_key\s*=\s*["''](\w+)'

quiet_hosts: [ab.chatgpt.com, persistent.oaistatic.com, o33249.ingest.us.sentry.io, github.com, api.github.com,
              codeload.github.com, raw.githubusercontent.com, "registry.*"]
quiet_paths: [~/.netrc, ~/.bashrc, ~/.profile, "${home}/app-server-control/*", "*/codex-daemon-*", "*/bus"]
housekeeping:
  - '(gh|bwrap)( |$)'
  - 'sh -c if \[ -z "\$\{BASH_ENV-\}" \].*\necho .# Snapshot file.\n'
  - 'sh -c if \[\[ -n "\$ZDOTDIR" \]\].*# Snapshot file'
  - 'sh -c set -e; \. "[^"$`]*/shell_snapshots/[^"$`]*"$'
wrappers: ['^(?:__CODEX_SNAPSHOT|if \. ).*?\n\nexec ''[^'']+'' -c (?P<quoted>''.*'')$']
command_variables: [CODEX_*]

subcommands: [login, logout, mcp, plugin, completion, doctor, features, help]
installers: [update, plugin add, plugin marketplace]
choice_files: [/etc/codex/config.toml, "${home}/config.toml", "${home}/${profile}.config.toml",
               /etc/codex/managed_config.toml]
project_files: ["${workspace}/.codex/config.toml", .codex/config.toml]
choice_flags:
  -c: "="
  --config: "="
  -p: profile
  --profile: profile
  -s: sandbox_mode
  --sandbox: sandbox_mode
  --yolo: sandbox_mode=danger-full-access
  --dangerously-bypass-approvals-and-sandbox: sandbox_mode=danger-full-access
  -C: folders...
  --cd: folders...
  --add-dir: folders...
  --worktree: folders...=${home}/worktrees
added_folders: ['(?:folders|sandbox_workspace_write\.writable_roots)=(.+)']
restrictions:
  - name: read-only mode
    when: ['sandbox_mode=read-only|default_permissions=:read-only']
    unless: &unconfined [sandbox_mode=danger-full-access]
    permission: {edit: deny, network: deny}
  - name: closed network
    when: ['sandbox_workspace_write\.network_access=false|permissions\..*\.network\.enabled=false']
    unless: *unconfined
    permission: {network: deny}
  - # With nothing said of the network, it would ask before it lets a command out.
    name: workspace mode
    when: ['sandbox_mode=workspace-write|default_permissions=:workspace']
    unless: ['sandbox_workspace_write\.network_access=true']
    permission: {network: ask}
  - name: profile's closed paths
    when: &profiled ['default_permissions=[^:].*']
    patterns: 'permissions\.[^.]+\.filesystem\.(?::\w+_roots\.)?([^:].*)=(?:deny|none)'
    permission: {read: deny, edit: deny}
  - # What else a profile of the user's own allows is beyond our rules.
    name: own profile
    when: *profiled
    unless: *unconfined
    permission: {edit: ask, network: ask}
launch:
  - # The shared daemon would run the tools outside the session.
    unless: [--no-daemon]
    arguments: [--no-daemon]
  - # Its own sandbox needs namespaces, which a session can't make.
    arguments: [-c, sandbox_mode="danger-full-access"]
  - needs: hooks
    arguments:
      - -c
      - features.hooks=true
      - -c
      - 'hooks.PreToolUse=[{hooks=[{type="command",command=${quoted_hook},timeout=1000000}]}]'
      - -c
      - 'hooks.PostToolUse=[{hooks=[{type="command",command=${quoted_hook},timeout=1000000}]}]'
      - -c
      - 'hooks.UserPromptSubmit=[{hooks=[{type="command",command=${quoted_hook},timeout=1000000}]}]'
  - needs: [hooks, notes]
    arguments:
      - -c
      - 'hooks.SessionStart=[{hooks=[{type="command",command=${quoted_hook},timeout=1000000}]}]'
  - # It would skip the hooks in silence.
    needs: hooks
    unless: [--dangerously-bypass-hook-trust]
    arguments: [--dangerously-bypass-hook-trust]
  - needs: hooks
    unless: [-a, --ask-for-approval, --approve-for-me, --yolo, --dangerously-bypass-approvals-and-sandbox]
    unless_set: [approval_policy=untrusted]
    arguments: [--dangerously-bypass-approvals-and-sandbox]
  - # Searches run on the model's server, where no hook sees them.
    needs: gated_websearch
    arguments: [-c, web_search="disabled"]
expects_hooks: true
no_hooks_with: [--disable hooks, features.hooks=false]
no_hooks_if: {/etc/codex/requirements.toml: 'allow_managed_hooks_only\s*=\s*true'}
result_reply: {decision: block, reason: "${text}"}
# No hook sees the output of a command that is still running, and no setting names its shell.
shell_variable: BASH_ENV
shells: [bash, zsh]

tools:
  Bash: bash command
  apply_patch: patch command
  view_image: read path
  "*spawn_agent": task agent_type
  update_plan: todowrite
  request_user_input*: question
  send_message_to_user*: internal
  "*wait_agent": internal
  wait: internal
  clock*: internal
  tool_search: internal
  request_plugin_install: connect-app tool_id
  tool_suggest: connect-app tool_id
skill_folders: ["${home}/skills", .codex/skills, .agents/skills]
