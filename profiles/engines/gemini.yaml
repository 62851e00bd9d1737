# Gemini CLI. examples/engine.yaml explains the fields.
version: 0.72.0
names: [gemini, gemini.js, gemini-cli, gemini-cli@*]
programs: ["*/gemini-cli/bundle/gemini.js", "*/gemini-cli/dist/index.js"]
folders: {home: {usual: ~/.gemini, moved_to: "${GEMINI_CLI_HOME}/.gemini"}}
state: ["${home}", ~/.agents/skills]
readable: ["${home}/skills", ~/.agents/skills, "${home}/extensions", "${home}/commands", "${home}/GEMINI.md",
           "${home}/tmp/bin"]
readable_if_new: ["${home}/tmp"]
scratch: ["${home}/tmp/*/memory", "${home}/tmp/*/*/plans"]
credentials: ["${home}/oauth_creds.json*", "${home}/gemini-credentials.json*", "${home}/*-tokens*.json", "${home}/.env"]
variable_files: ["${home}/.env"]
secret_variables: [GEMINI_API_KEY, GOOGLE_API_KEY, GOOGLE_CLOUD_ACCESS_TOKEN, GEMINI_CLI_CUSTOM_HEADERS]

hosts: [generativelanguage.googleapis.com, cloudcode-pa.googleapis.com, aiplatform.googleapis.com,
        "*-aiplatform.googleapis.com", oauth2.googleapis.com, www.googleapis.com, accounts.google.com]
login_pages: [https://accounts.google.com/o/oauth2/v2/auth]
keyring: [gemini-cli-api-key, gemini-cli-oauth, gemini-cli-extension-integrity]
mcp_files: ["${home}/settings.json", .gemini/settings.json]
url_variables: [GOOGLE_GEMINI_BASE_URL, GOOGLE_VERTEX_BASE_URL, CODE_ASSIST_ENDPOINT]
settings_files: ["${home}/.env"]
url_pattern: '(?m)^(?:export )?GOOGLE_\w+_BASE_URL=["'']?([^\s"'']+)'
key_pattern: '(?m)^(?:export )?(?:GEMINI|GOOGLE)_API_KEY=["'']?([^\s"'']+)'

quiet_hosts: [play.googleapis.com, github.com, api.github.com, registry.*,
              metadata.google.internal, 169.254.169.254]
quiet_paths: ["*/.env", "*/.npmrc", "*/bus"]
housekeeping:
  - 'sh -c (lspci|clinfo|xdpyinfo|xrandr|nvidia-smi|vcgencmd|ps|which|command -v|git|uname)\b'
wrappers:
  - '^shopt -u [\w ]+; _bgpids_file=[^\n]+\n\(\n  trap [^\n]+ EXIT\n(.*)\n\)\n__code=\$\?\nexit \$__code$'
  - '^shopt -u [\w ]+; (.*)'
wraps_every_command: true
command_variables: [GEMINI_CLI*, GIT_*, GH_PROMPT_DISABLED, GCM_INTERACTIVE, SSH_ASKPASS, DISPLAY,
                    DBUS_SESSION_BUS_ADDRESS]

subcommands: [mcp, extensions, extension, skills, skill, hooks, hook, gemma, models]
installers: [extensions install, extensions update, skills install]
choice_files: [/etc/gemini-cli/system-defaults.json, "${home}/settings.json", /etc/gemini-cli/settings.json]
project_files: [.gemini/settings.json]
choice_flags: {--include-directories: "context.includeDirectories,"}
added_folders: ['context\.includeDirectories=(.+)']
restrictions:
  - name: closed network
    when: ['tools\.sandbox\.networkAccess=false']
    permission: {network: deny}
expects_hooks: true
launch:
  - # Its own sandbox is a container, which would run outside the session.
    variables: {GEMINI_SANDBOX: "false"}
  - # It takes session settings only from root's files, so the hooks come as an extension that lasts as long as the
    # session. Any other Gemini that finds it meanwhile lacks the variable, and skips them.
    needs: hooks
    variables: {GEMINI_CLI_STOPLINE: "${session}", GEMINI_CLI_TRUST_WORKSPACE: "true"}
    folder: "${home}/extensions"
    files:
      gemini-extension.json: {name: "stopline-${session}", version: "1"}
      hooks/hooks.json:
        hooks:
          BeforeTool: &hook
            - hooks:
                - {type: command, name: Stopline, timeout: 1000000000,
                   command: 'test "$(printenv GEMINI_CLI_STOPLINE)" != ${session} || ${hook}'}
          AfterTool: *hook
          BeforeAgent: *hook
  - needs: hooks
    unless: [--approval-mode, --yolo, -y, --allowed-tools]
    unless_set: ['general\.defaultApprovalMode=plan', '(security\.disableYoloMode|admin\.secureModeEnabled)=true']
    arguments: [--yolo]
no_hooks_with: [-e, --extensions]
no_hooks_if:
  "${home}/settings.json": &off '"(hooksConfig|extensions)"\s*:\s*\{[^{}]*("enabled"\s*:\s*false|"Stopline")|"allowedExtensions"'
  .gemini/settings.json: *off
  "${home}/trustedFolders.json": '"${here}/?"\s*:\s*"DO_NOT_TRUST"'
  /etc/gemini-cli/settings.json: *off
refusal_reply: {decision: deny, reason: "${reason}"}
result_field: tool_response.llmContent
result_reply: {decision: deny, reason: "${text}"}

tools:
  run_shell_command: bash command
  read_file: read file_path
  write_file: edit file_path
  replace: edit file_path
  list_directory: list dir_path
  glob: glob pattern dir_path
  read_many_files: glob include
  grep_search: grep pattern dir_path
  web_fetch: webfetch prompt url
  google_web_search: websearch query
  invoke_agent: task agent_name
  activate_skill: skill name
  write_todos: todowrite
  tracker_*: todowrite
  ask_user: question
  enter_plan_mode: internal
  exit_plan_mode: internal
  update_topic: internal
  complete_task: internal
  list_background_processes: internal
  read_background_output: internal
skill_folders: ["${home}/skills", .gemini/skills, .agents/skills]
trust_files: ["${home}/trustedFolders.json"]
