# pi. examples/engine.yaml explains the fields.
version: 1.11.0
names: [pi, pi-coding-agent, pi-coding-agent@*]
programs: ["*/pi-coding-agent/dist/cli.js", "*/pi-coding-agent/dist/bundle/cli.js"]
folders: {home: {usual: ~/.pi/agent, moved_to: "${PI_CODING_AGENT_DIR}"}}
state: ["${home}", ~/.agents/skills]
readable: ["${home}/skills", ~/.agents/skills, "${home}/bin", "${home}/prompts", "${home}/extensions", "${home}/git",
           "${home}/npm", "${home}/AGENTS.md"]
credentials: ["${home}/auth.json*", "${home}/mcp-auth.json*"]
secret_variables: [ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, ANTHROPIC_OAUTH_TOKEN, OPENAI_API_KEY, GEMINI_API_KEY,
                   OPENROUTER_API_KEY, GROQ_API_KEY, MISTRAL_API_KEY, DEEPSEEK_API_KEY, XAI_API_KEY]

hosts: [api.anthropic.com, platform.claude.com, api.openai.com, auth.openai.com, chatgpt.com, openrouter.ai,
        generativelanguage.googleapis.com, api.groq.com, api.mistral.ai, api.deepseek.com, api.x.ai]
login_pages: [https://claude.ai/oauth/authorize, https://auth.openai.com/api/accounts/authorize]
settings_files: ["${home}/models.json"]
url_pattern: '"baseUrl"\s*:\s*"([^"]+)"'
key_pattern: '"apiKey"\s*:\s*"([^"$!][^"]*)"'
variable_pattern: '"apiKey"\s*:\s*"\$\{?(\w+)'

quiet_hosts: [pi.dev, github.com, api.github.com, "registry.*"]
quiet_paths: ["*/.npmrc"]
downloads: {rg: [github.com, api.github.com]}
housekeeping: ['npm (view|config|root|prefix) ', 'tmux show ']
command_variables: [PI_*]

subcommands: [list, config, auth, mcp]
installers: [install, remove, uninstall, update]
expects_hooks: true
launch:
  - # It has no prompts to turn off.
    needs: hooks
    arguments: [--extension, "${hooks_folder}/pi.js"]
plugins: [pi.js, tell.mjs]

tools:
  bash: bash command
  read: read path
  write: edit path
  edit: edit path
  ls: list path
  find: glob pattern path
  grep: grep pattern path
  tool_search: internal
  codemode: internal
skill_folders: ["${home}/skills", .pi/skills, .agents/skills]
