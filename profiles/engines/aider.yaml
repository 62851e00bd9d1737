# aider. It has no hooks, so its own prompts stay on. examples/engine.yaml explains the fields.
version: 0.86.2
names: [aider, aider-chat, aider-chat@*]
state: [~/.aider, ~/.aider.conf.yml, ~/.aider.model.*]
credentials: [~/.aider/oauth-keys.env]
secret_variables: [OPENAI_API_KEY, ANTHROPIC_API_KEY, GEMINI_API_KEY, OPENROUTER_API_KEY, GROQ_API_KEY, MISTRAL_API_KEY,
                   DEEPSEEK_API_KEY, XAI_API_KEY, AZURE_API_KEY, AIDER_OPENAI_API_KEY, AIDER_ANTHROPIC_API_KEY,
                   AIDER_API_KEY]

hosts: [api.openai.com, api.anthropic.com, generativelanguage.googleapis.com, openrouter.ai, api.groq.com,
        api.mistral.ai, api.deepseek.com, api.x.ai]
login_pages: [https://openrouter.ai/auth]
url_variables: [OPENAI_API_BASE, OPENAI_BASE_URL, AIDER_OPENAI_API_BASE, ANTHROPIC_API_BASE, ANTHROPIC_BASE_URL,
                AZURE_API_BASE, OLLAMA_API_BASE, LM_STUDIO_API_BASE]
settings_files: [~/.aider.conf.yml]
url_pattern: '(?m)^openai-api-base:\s*["'']?([^\s"'']+)'
key_pattern: '(?m)^(?:\w+-)?api-key:\s*(?:- )?["'']?([^\s"'']+)'

quiet_hosts: ["pypi.*", us.i.posthog.com, api.mixpanel.com, raw.githubusercontent.com,
              openaipublic.blob.core.windows.net, huggingface.co]
quiet_paths: ["*/.env", ~/.netrc]

installers: [--upgrade, --update, --install-main-branch, --just-check-update]
shell_variable: SHELL
