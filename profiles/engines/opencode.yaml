# opencode. examples/engine.yaml explains the fields.
version: 1.19.5
names: [opencode, opencode.exe, opencode-ai, opencode-ai@*]
programs: ["*/opencode-*/bin/opencode*", "*/opencode-ai/bin/.opencode", "*/.opencode/bin/opencode"]
folders:
  config: {usual: ~/.config/opencode, moved_to: "${XDG_CONFIG_HOME}/opencode"}
  data: {usual: ~/.local/share/opencode, moved_to: "${XDG_DATA_HOME}/opencode"}
  state: {usual: ~/.local/state/opencode, moved_to: "${XDG_STATE_HOME}/opencode"}
  screen: {usual: ~/.local/share/opentui, moved_to: "${XDG_DATA_HOME}/opentui"}
state: ["${config}", "${data}", "${state}", "${screen}", ~/.cache/opencode, ~/.opencode, ~/.agents/skills,
        "${workspace}/.git/opencode"]
readable: ["${config}/skill*", ~/.agents/skills, "${config}/agent*", "${config}/command*", "${config}/AGENTS.md",
           "${config}/node_modules", "${data}/bin", ~/.cache/opencode, ~/.opencode/bin]
readable_if_new: ["${data}/tool-output"]
scratch: ["${data}/plans", "${workspace}/.git/opencode"]
credentials: ["${data}/auth.json*", "${data}/mcp-auth.json*"]
secret_variables: [OPENCODE_API_KEY, OPENCODE_SERVER_PASSWORD, ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY,
                   GOOGLE_GENERATIVE_AI_API_KEY, OPENROUTER_API_KEY, GROQ_API_KEY, MISTRAL_API_KEY, DEEPSEEK_API_KEY,
                   XAI_API_KEY]

hosts: [opencode.ai, api.opencode.ai, api.anthropic.com, api.openai.com, auth.openai.com, chatgpt.com, openrouter.ai,
        generativelanguage.googleapis.com, api.githubcopilot.com, api.groq.com, api.mistral.ai, api.deepseek.com, api.x.ai,
        github.com]
login_pages: [https://auth.openai.com/oauth/authorize, https://github.com/login/device, https://opencode.ai/auth]
mcp_files: ["${config}/opencode.json", "${config}/opencode.jsonc", opencode.json, opencode.jsonc]
url_variables: [ANTHROPIC_BASE_URL, OPENAI_BASE_URL]
settings_files: ["${config}/opencode.json", "${config}/opencode.jsonc", "${config}/config.json", "${OPENCODE_CONFIG}"]
url_pattern: '"baseURL"\s*:\s*"([^"]+)"'
key_pattern: '"apiKey"\s*:\s*"([^"{][^"]*)"'
variable_pattern: '"apiKey"\s*:\s*"\{env:(\w+)'

quiet_hosts: [models.opencode.ai, models.dev, api.github.com, raw.githubusercontent.com, "registry.*"]
quiet_paths: ["*/.npmrc", ~/.claude/*]
# It rewrites its settings in place to add a "$schema" line.
quiet_updates: ["*/opencode.json", "*/opencode.jsonc"]
housekeeping:
  - '(npm|yarn|pnpm|bun|brew) (list|ls|config|global list|pm ls) '
command_variables: [OPENCODE*, npm_config_user_agent]

subcommands: [completion, mcp, providers, auth, models, stats, export, import, db]
installers: [upgrade, uninstall, plugin, plug, mcp add]
expects_hooks: true
launch:
  - # With a plugin it waits for npm, which would try again for a minute.
    variables: {npm_config_fetch_retries: "0"}
  - # Bun would keep its compiled plugins in the project's cache, where commands write.
    variables: {BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0"}
  - # The plugin also turns the usual prompts off, so they stay on if it fails to load.
    needs: hooks
    settings: {plugin: ["${hooks_folder}/opencode.js"]}
plugins: [opencode.js, tell.mjs]
settings_variable: OPENCODE_CONFIG_CONTENT
no_hooks_with: [--pure, OPENCODE_PURE]

tools:
  bash: bash command
  read: read filePath
  write: edit filePath
  edit: edit filePath
  multiedit: edit filePath
  apply_patch: patch patchText
  list: list path
  glob: glob pattern path
  grep: grep pattern path
  webfetch: webfetch url
  websearch: websearch query
  codesearch: websearch query
  task: task subagent_type
  skill: skill name
  todowrite: todowrite
  question: question
  plan_enter: internal
  plan_exit: internal
  invalid: internal
skill_folders: ["${config}/skills", "${config}/skill", .opencode/skills, .opencode/skill, .agents/skills, .claude/skills]
