# Crush. It has no hooks, so its own prompts stay on. examples/engine.yaml explains the fields.
version: 0.46.1
names: [crush, crush@*]
programs: ["*/bin/crush", "*/@charmland/crush/run-crush.js"]
folders:
  config: {usual: ~/.config/crush, moved_to: "${XDG_CONFIG_HOME}/crush"}
  data: {usual: ~/.local/share/crush, moved_to: "${XDG_DATA_HOME}/crush"}
state: ["${config}", "${data}", ~/.config/agents/skills]
readable: ["${config}/skills", ~/.config/agents/skills]
credentials: ["${data}/crush.json*"]
secret_variables: [ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, OPENROUTER_API_KEY, GROQ_API_KEY, XAI_API_KEY,
                   CEREBRAS_API_KEY, ZAI_API_KEY, HYPER_API_KEY]

hosts: [catwalk.charm.sh, hyper.charm.land, api.anthropic.com, api.openai.com, generativelanguage.googleapis.com,
        openrouter.ai, api.groq.com, api.x.ai, api.cerebras.ai, api.z.ai]
mcp_files: ["${config}/crush.json", crush.json, .crush.json]
settings_files: ["${config}/crush.json", "${data}/crush.json"]
url_pattern: '"base_url"\s*:\s*"([^"]+)"'
key_pattern: '"api_key"\s*:\s*"([^"$][^"]*)"'
variable_pattern: '"api_key"\s*:\s*"\$\{?(\w+)'

quiet_hosts: [data.charm.land, api.github.com]
quiet_paths: ["*/.env"]
command_variables: [CRUSH*]

subcommands: [completion, dirs, help, login, logs, models, projects, stats]
installers: [update-providers]
choice_flags: {-c: folders..., --cwd: folders..., -D: folders..., --data-dir: folders...}
added_folders: ['folders=(.+)']
