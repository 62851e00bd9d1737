# An engine that something in the session starts is given its login with no card only if all of the start is listed
# here. Anything else might steer it into giving that login away.

# Regular expressions for NAME=VALUE, where that differs from what the session began with.
variables:
  - (_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|TERM|COLORTERM|TZ|LANG|LANGUAGE|LC_[A-Z]+|LS_COLORS|NO_COLOR|FORCE_COLOR|CI)=.*
  - (\w*PAGER|GIT_EDITOR|EDITOR|VISUAL)=(cat|true|:)?
  - (SHELL|PS1|GIT_TERMINAL_PROMPT|GIT_OPTIONAL_LOCKS|COREPACK_ENABLE_AUTO_PIN|NoDefaultCurrentDirectoryInExePath)=(/usr)?(/bin/)?\w*
  - (ANTHROPIC|GEMINI|OPENAI|COPILOT|AIDER)_MODEL=[\w./:@\[\]-]+
  - (AI_)?AGENT=[\w./-]*

# Whether each takes a value. A prompt that follows -p counts as its value.
flags:
  {-p: true, --print: true, --prompt: true, -m: true, --model: true, --message: true, --output-format: true,
   --max-turns: true, --effort: true, --permission-mode: true, --approval-mode: true, -s: true, --sandbox: true,
   --color: true, --auth-type: true, --continue: false, --resume: false, --json: false, --verbose: false,
   --full-auto: false, --yolo: false, --dangerously-skip-permissions: false, --skip-git-repo-check: false,
   --dangerously-bypass-approvals-and-sandbox: false, --version: false, --help: false, -h: false}

# The first word that is no flag must be one of these, or a prompt with a space in it.
subcommands: [exec, run, resume, review]
