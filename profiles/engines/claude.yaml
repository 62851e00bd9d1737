# Claude Code. examples/engine.yaml explains the fields.
version: 2.1.358
names: [claude, claude.exe, claude-code, claude-code@*]
programs: ["*/claude-code*/bin/claude*", "*/claude-code-linux-*/claude", "*/claude-code/cli.js", "*/claude/versions/*"]
folders: {home: {usual: ~/.claude, moved_to: "${CLAUDE_CONFIG_DIR}"}}
state: ["${home}", "${home}.lock", ~/.claude.json*, ~/.local/state/claude, ~/.cache/claude, ~/.cache/claude-cli-nodejs]
readable: ["${home}/skills", "${home}/plugins", "${home}/commands", "${home}/agents", "${home}/rules", "${home}/hooks",
           "${home}/output-styles", "${home}/CLAUDE.md", "${home}/local", "${home}/rm-guard", "${home}/tasks",
           "${home}/teams", "${home}/projects/${dashed_folder}"]
readable_if_new: ["${home}/shell-snapshots", "${home}/session-env", "${home}/image-cache", "${home}/debug",
                  "${home}/projects/*/*/tool-results"]
scratch: ["${home}/plans", "${home}/projects/${dashed_project}/memory", "${home}/agent-memory"]
credentials: ["${home}/.credentials.json*", ~/.claude.json*, "${home}/.claude.json*", "${home}/backups/.claude.json*"]
variable_files: ["${home}/settings.json", "${workspace}/.claude/settings.local.json"]
secret_variables: [ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, ANTHROPIC_CUSTOM_HEADERS, ANTHROPIC_FOUNDRY_API_KEY,
                   AWS_BEARER_TOKEN_BEDROCK, CLAUDE_CODE_OAUTH_TOKEN]

hosts: [api.anthropic.com, console.anthropic.com, mcp-proxy.anthropic.com, claude.ai, claude.com, platform.claude.com]
login_pages: [https://claude.com/cai/oauth/authorize, https://claude.ai/oauth/authorize,
              https://platform.claude.com/oauth/authorize]
mcp_files: [~/.claude.json, "${home}/.claude.json", .mcp.json]
url_variables: [ANTHROPIC_BASE_URL, ANTHROPIC_BEDROCK_BASE_URL, ANTHROPIC_VERTEX_BASE_URL, ANTHROPIC_FOUNDRY_BASE_URL]
settings_files: ["${home}/settings.json"]
url_pattern: '"ANTHROPIC_\w*BASE_URL"\s*:\s*"([^"]+)"'
key_pattern: '"(?:ANTHROPIC_API_KEY|ANTHROPIC_AUTH_TOKEN|CLAUDE_CODE_OAUTH_TOKEN)"\s*:\s*"([^"]+)"'

quiet_hosts: [downloads.claude.ai, statsig.anthropic.com, http-intake.logs.us5.datadoghq.com,
              browser-intake-us5-datadoghq.com, o1158394.ingest.us.sentry.io, github.com, api.github.com,
              raw.githubusercontent.com, storage.googleapis.com, "registry.*"]
quiet_paths: ["*/.npmrc", ~/.netrc, ~/.ssh/config, ~/.bashrc, ~/.bash_profile, ~/.profile, ~/.zshrc,
              ~/.config/fish/config.fish, ~/.config/gh/*, "*/bus"]
quiet_updates: [~/.local/bin, ~/.local/bin/claude*, ~/.local/share, ~/.local/share/claude*, ~/.local/share/applications*,
                "*/cc-socks*"]
housekeeping:
  - '(gh|ssh|dpkg|rpm|pacman|apk)( |$)'
  - 'npm (view|config|root|prefix|-g config) '
  - 'rg (.* )?--files( |$)'
  - 'sh -c \s*\\builtin echo .--- claude-code-snapshot-started'
  - 'sh -c \{ .eval. .*\} && env$'
  - 'sh -c (which|ps|uname|npm (config|root|prefix)) [^;&`$]*$'
wrappers: ['(?:^|&& )eval (?P<quoted>.*?)(?: \\?< /dev/null)? && pwd -P >\|? \S+$']
wraps_every_command: true
command_variables: [CLAUDE*]

subcommands: [accept-program, auth, auto-mode, doctor, import, mcp, plugin, plugins, purge, setup-token, attach, logs,
              stop, kill, rm, respawn, gateway]
installers: [install, update, upgrade, plugin install, plugin update, plugin marketplace]
choice_files: ["${home}/settings.json", /etc/claude-code/managed-settings.json]
project_files: [.claude/settings.json, .claude/settings.local.json, "${workspace}/.claude/settings.json",
                "${workspace}/.claude/settings.local.json"]
choice_flags: {--settings: "{}", --add-dir: permissions.additionalDirectories+}
added_folders: ['permissions\.additionalDirectories=(.+)']
restrictions:
  - name: sandbox's unreadable paths
    when: &sandboxed ['sandbox\.enabled=true']
    patterns: '(?:sandbox\.filesystem\.denyRead=|permissions\.deny=Read\()(.+?)\)?'
    permission: {read: deny}
  - name: sandbox's unwritable paths
    when: *sandboxed
    patterns: '(?:sandbox\.filesystem\.denyWrite=|permissions\.deny=Edit\()(.+?)\)?'
    permission: {edit: deny}
  - name: sandbox's denied hosts
    when: *sandboxed
    patterns: '(?:sandbox\.network\.deniedDomains=|permissions\.deny=WebFetch\(domain:)(.+?)\)?'
    permission: {network: deny}
expects_hooks: true
launch:
  - # Its own sandbox needs namespaces, which a session can't make.
    settings: {sandbox: {enabled: false}}
  - needs: hooks
    settings:
      disableAllHooks: false
      hooks:
        SessionStart: &hook [{hooks: [{type: command, command: "${hook}", timeout: 1000000}]}]
        PreToolUse: *hook
        PostToolUse: *hook
        PostToolUseFailure: *hook
        UserPromptSubmit: *hook
  - needs: [hooks, not_root]
    unless: &own_mode [--permission-mode, --restricted, --allowedTools, --allowed-tools, --permission-prompts,
                       --permission-prompt-tool]
    unless_set: &own_mode_set
      ['permissions\.defaultMode=(plan|dontAsk)', 'permissions\.disableBypassPermissionsMode=disable']
    arguments: [--dangerously-skip-permissions]
    settings: {skipDangerousModePermissionPrompt: true}
  - # It refuses that flag to root. Its deny and ask rules outrank a hook's yes.
    needs: [hooks, root]
    unless: *own_mode
    unless_set: *own_mode_set
    approves_in: [default, acceptEdits, auto]
  - # Whatever started it writes its prompt, in which @FILE attaches a file with no hook.
    needs: started_within
    settings:
      permissions:
        deny: ["Read(/${home}/.credentials.json*)", "Read(~/.claude.json*)", "Read(/${home}/**/.claude.json*)",
               "Read(//proc/**)"]
settings_flag: --settings
no_hooks_with: [--bare, --safe-mode, CLAUDE_CODE_SIMPLE, CLAUDE_CODE_SAFE_MODE]
no_hooks_if: {/etc/claude-code/managed-settings.json: '"(allowManagedHooksOnly|disableAllHooks)"\s*:\s*true'}
# Its hook can't replace the output of a command that has failed, or of one that runs in the background.
shell_variable: CLAUDE_CODE_SHELL
shells: [bash, zsh]

tools:
  Bash: bash command
  Monitor: bash command
  Read: read file_path
  Write: edit file_path
  Edit: edit file_path
  MultiEdit: edit file_path
  NotebookEdit: edit notebook_path
  Glob: glob pattern path
  Grep: grep pattern path
  WebFetch: webfetch url
  WebSearch: websearch query
  Agent: task subagent_type
  Task: task subagent_type
  Workflow: task name
  Skill: skill skill
  TodoWrite: todowrite
  TaskCreate: todowrite
  TaskUpdate: todowrite
  AskUserQuestion: question
  EnterPlanMode: internal
  ExitPlanMode: internal
  ToolSearch: internal
  TaskGet: internal
  TaskList: internal
  TaskOutput: internal
  StructuredOutput: internal
  CronCreate: propose cron prompt
  RemoteTrigger: propose action body
  mcp__*__authenticate: connect-app
skill_folders: ["${home}/skills", .claude/skills]
