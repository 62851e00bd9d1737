# Qwen Code. examples/engine.yaml explains the fields.
version: 0.24.4
names: [qwen, qwen-code, qwen-code@*]
programs: ["*/qwen-code/cli-entry.js", "*/qwen-code/cli.js"]
folders: {home: {usual: ~/.qwen, moved_to: "${QWEN_HOME}"}}
state: ["${home}", ~/.agents/skills]
readable: ["${home}/skills", ~/.agents/skills, "${home}/extensions", "${home}/commands", "${home}/QWEN.md"]
readable_if_new: ["${home}/tmp"]
scratch: ["${home}/plans", "${home}/projects/${dashed_project}/memory"]
credentials: ["${home}/oauth_creds.json*", "${home}/*-tokens*.json", "${home}/.env"]
variable_files: ["${home}/.env", "${home}/settings.json"]
secret_variables: [OPENAI_API_KEY, DASHSCOPE_API_KEY, BAILIAN_CODING_PLAN_API_KEY, ANTHROPIC_API_KEY, GEMINI_API_KEY]

hosts: [dashscope.aliyuncs.com, dashscope-intl.aliyuncs.com, coding.dashscope.aliyuncs.com,
        coding-intl.dashscope.aliyuncs.com, chat.qwen.ai, portal.qwen.ai, api.openai.com, api.anthropic.com,
        generativelanguage.googleapis.com]
login_pages: [https://chat.qwen.ai/authorize]
keyring: [qwen-code-oauth]
mcp_files: ["${home}/settings.json", .qwen/settings.json]
url_variables: [OPENAI_BASE_URL, ANTHROPIC_BASE_URL]
settings_files: ["${home}/settings.json", "${home}/.env"]
url_pattern: '(?:"baseUrl"\s*:\s*|_BASE_URL=)["'']?(http[^\s"'']+)'
key_pattern: '(?:"(?:apiKey|\w+_API_KEY)"\s*:\s*"|_API_KEY=["'']?)([^\s"''$][^\s"'']*)'
variable_pattern: '"envKey"\s*:\s*"(\w+)'

quiet_hosts: [gb4w8c3ygj-default-sea.rum.aliyuncs.com, "registry.*"]
quiet_paths: ["*/.env", "*/.npmrc", "*/bus"]
housekeeping: ['npm (view|config|root|prefix) ', 'sh -c (ps|which|command -v|uname) [^;&`$]*$']
command_variables: [QWEN_*]

subcommands: [auth, extensions, hooks, mcp, sessions]
installers: [update, extensions install, extensions update]
choice_files: ["${home}/settings.json", /etc/qwen-code/settings.json]
project_files: [.qwen/settings.json]
choice_flags: {--include-directories: "context.includeDirectories,", --add-dir: "context.includeDirectories,"}
added_folders: ['context\.includeDirectories=(.+)']
expects_hooks: true
launch:
  - # Its own sandbox is a container, which would run outside the session.
    variables: {QWEN_SANDBOX: "false"}
  - needs: hooks
    variables: {QWEN_CODE_SYSTEM_DEFAULTS_PATH: "${hooks_folder}/defaults.json"}
    files:
      defaults.json:
        hooks:
          SessionStart: &hook [{hooks: [{type: command, name: Stopline, command: "${hook}", timeout: 1000000000}]}]
          PreToolUse: *hook
          PostToolUse: *hook
          PostToolUseFailure: *hook
  - needs: hooks
    unless: [--approval-mode, --yolo, -y, --allowed-tools]
    unless_set: ['tools\.approvalMode=plan']
    arguments: [--yolo]
    variables: {QWEN_CODE_SUPPRESS_YOLO_WARNING: "1"}
no_hooks_with: [--bare, --safe-mode, QWEN_CODE_SYSTEM_DEFAULTS_PATH]
no_hooks_if:
  "${home}/settings.json": &off '"disableAllHooks"\s*:\s*true'
  .qwen/settings.json: *off
  /etc/qwen-code/settings.json: *off
  /etc/qwen-code/system-defaults.json: .
result_field: tool_response.llmContent
result_reply: {continue: false, stopReason: "${text}"}
shell_variable: PATH
shells: [bash]

tools:
  run_shell_command: bash command
  monitor: bash command
  read_file: read file_path
  write_file: edit file_path
  edit: edit file_path
  notebook_edit: edit notebook_path
  list_directory: list path
  glob: glob pattern path
  grep_search: grep pattern path
  web_fetch: webfetch url
  web_search: websearch query
  agent: task subagent_type
  skill: skill skill
  todo_write: todowrite
  ask_user_question: question
  enter_plan_mode: internal
  exit_plan_mode: internal
  tool_search: internal
  cron_create: propose cron prompt
skill_folders: ["${home}/skills", .qwen/skills, .agents/skills]
trust_files: ["${home}/trustedFolders.json"]
