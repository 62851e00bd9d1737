# GitHub Copilot CLI. examples/engine.yaml explains the fields.
version: 1.0.102
names: [copilot, copilot@*]
programs: ["*/@github/copilot/npm-loader.js", "*/@github/copilot-linux*/copilot"]
folders:
  home: {usual: ~/.copilot, moved_to: "${COPILOT_HOME}"}
  cache: {usual: ~/.cache/copilot, moved_to: "${COPILOT_CACHE_HOME}"}
state: ["${home}", "${cache}", ~/.agents/skills]
readable: ["${home}/skills", ~/.agents/skills, "${home}/agents", "${home}/installed-plugins", "${cache}"]
scratch: ["${home}/session-state/*/plan.md", "${home}/session-state/*/files"]
credentials: ["${home}/config.json*", "${home}/mcp-oauth-config/**"]
secret_variables: [COPILOT_GITHUB_TOKEN, COPILOT_PROVIDER_API_KEY, COPILOT_PROVIDER_BEARER_TOKEN,
                   COPILOT_PROVIDER_HEADERS]

hosts: [github.com, api.github.com, api.githubcopilot.com, api.individual.githubcopilot.com,
        api.business.githubcopilot.com, api.enterprise.githubcopilot.com]
login_pages: [https://github.com/login/device, https://github.com/login/oauth/authorize]
keyring: [copilot-cli]
mcp_files: ["${home}/mcp-config.json", .mcp.json]
url_variables: [COPILOT_PROVIDER_BASE_URL]

quiet_hosts: [telemetry.individual.githubcopilot.com, telemetry.business.githubcopilot.com,
              telemetry.enterprise.githubcopilot.com, copilot-telemetry.githubusercontent.com, default.exp-tas.com,
              "registry.*"]
quiet_paths: ["*/.env", "*/.npmrc", ~/.claude/*, "*/bus"]
housekeeping: ['(gh|ps|pgrep|which)( |$)', 'git (--version|--no-optional-locks )', 'sh -c printf %s .__copilot_login_env']
command_variables: [COPILOT_*]

subcommands: [login, help, config, version, sessions, memories, plugin, mcp, skill, instruction, lsp, completion]
installers: [update, plugin install, plugin update]
choice_flags: {--add-dir: folders..., -C: folders...}
added_folders: ['folders=(.+)']
expects_hooks: true
launch:
  - # It would unpack its own code into the project's cache, where its commands write.
    variables: {COPILOT_CACHE_HOME: "${cache}"}
  - needs: hooks
    arguments: [--plugin-dir, "${hooks_folder}/stopline"]
    files:
      stopline/plugin.json: {name: stopline, hooks: hooks.json}
      stopline/hooks.json:
        version: 1
        hooks:
          SessionStart: &hook [{type: command, bash: "${hook}", timeoutSec: 1000000}]
          PreToolUse: *hook
          PostToolUse: *hook
          PostToolUseFailure: *hook
  - # Its deny lists hold all the same.
    needs: hooks
    unless: [--allow-tool, --allow-url, --allow-all, --allow-all-tools, --yolo, --plan, --mode, --assisted-approval]
    arguments: [--allow-all]
no_hooks_if: {"${home}/settings.json": '"disableAllHooks"\s*:\s*true'}
result_field: tool_result.text_result_for_llm
result_reply: {modifiedResult: {resultType: success, textResultForLlm: "${text}"}}

tools:
  Bash: bash command
  Read: read path file_path
  Write: edit path file_path
  Edit: edit path file_path
  apply_patch: patch input
  Glob: glob pattern paths
  Grep: grep pattern paths
  WebFetch: webfetch url
  WebSearch: websearch query
  Agent: task agent_type
  Task: task agent_type
  Skill: skill skill
  skill: skill skill
  sql: todowrite
  TodoWrite: todowrite
  AskUserQuestion: question
  read_bash: internal
  list_bash: internal
  stop_bash: internal
  read_agent: internal
  list_agents: internal
  report_intent: internal
  exit_plan_mode: internal
skill_folders: ["${home}/skills", .github/skills, .agents/skills]
