# A preset for a made-up engine, with every field. Each is optional. Yours goes in ~/.config/stopline/engines/NAME.yaml.
#
# Paths are globs. In them, ${name} is one of `folders`, an environment variable, `workspace`, or `dashed_folder` and
# `dashed_project`: the launch folder and the project, with a dash for each character that is no letter or digit.

version: 1.2.0                        # the one that this was run with, for `stopline doctor --engine`
names: [myagent-cli]                  # its other names
programs: ["*/myagent-cli/main.js"]   # the program files of its own processes

# Its files and keys.
folders: {home: {usual: ~/.myagent, moved_to: "${MYAGENT_HOME}"}}
state: ["${home}"]                    # It uses these freely. Its commands may only:
readable: ["${home}/skills"]          #   read these,
readable_if_new: ["${home}/output"]   #   read these if the session made them,
scratch: ["${home}/plans"]            #   and change these.
credentials: ["${home}/token"]        # Only the engine itself gets these two.
secret_variables: [MYAGENT_API_KEY]
variable_files: ["${home}/.env"]      # it sets these, or a JSON file's `env`. What it starts gets placeholders
keyring: [myagent]                    # the `service` of its entries in the desktop's keyring

# Its hosts. Each pattern is a regular expression with one group, and is looked for in `settings_files`.
hosts: [api.myagent.example]
login_pages: [https://myagent.example/login]   # without the query
url_variables: [MYAGENT_BASE_URL]
settings_files: ["${home}/settings.json"]
url_pattern: '"baseUrl": "([^"]+)"'
key_pattern: '"apiKey": "([^"]+)"'             # A file that has one counts as credentials.
variable_pattern: '"apiKeyVariable": "(\w+)"'  # more of `secret_variables`
mcp_files: ["${home}/settings.json", .mcp.json]   # where its MCP servers are set. A relative one is the project's

# What it reaches, reads, changes and runs unasked. Whatever of that would ask is refused with no card.
quiet_hosts: [telemetry.myagent.example, files.myagent.example]
quiet_paths: ["*/.env"]
quiet_updates: [~/.local/bin/myagent]
downloads: {rg: [files.myagent.example]}       # These ask after all if that program is missing.
housekeeping: ['npm view ']                    # for the start of "PROGRAM ARGUMENTS" or "sh -c LINE"

# Its commands.
wrappers: ['^cd \S+ && eval (?P<quoted>.*)$']  # The group is the model's command. Name it `quoted` if it is so.
wraps_every_command: true                      # A shell line that fits no wrapper is not the model's.
command_variables: [MYAGENT_SESSION*]          # It sets these for them. An engine that they start does not get them.
shell_variable: SHELL                          # leads it to Stopline's shell, which keeps secrets out of their output
shells: [bash, zsh]

# First words that get no `launch` steps. An installer's quiet hosts and updates ask.
subcommands: [login, logout]
installers: [update, plugin add]

# What the user has set, as lines of `dotted.key=value` from JSON or TOML files and from flags.
choice_files: ["${home}/settings.json"]
project_files: [.myagent/settings.json]        # These can only restrict.
choice_flags:
  --mode: mode                                 # KEY takes the flag's value
  --offline: network=false                     # KEY=VALUE is fixed
  --add-dir: folders...                        # a list. `KEY+` takes several words, and `KEY,` splits one at commas
  --set: "="                                   # its value is itself KEY=VALUE
  --settings: "{}"                             # its value is JSON, or a file of it
added_folders: ['folders=(.+)']                # They become part of the workspace.
restrictions:                                  # Rules that stand in for a guard which the launch turns off.
  - {name: read-only mode, when: [mode=read-only], unless: [unsafe=true], permission: {edit: deny}}
  - {name: closed paths, patterns: 'closed=(.+)', permission: {read: deny}}

# A step is left out with one of its `unless` flags or `unless_set` choices, or if one of its `needs` is not met:
# hooks, notes (the profile has some), root, not_root, gated_websearch or started_within (a session). Their `settings`
# and `files` are merged. In a `permission_mode` under `approves_in`, the hook says `permissionDecision: allow`.
# ${hook} is the hook's shell command, ${quoted_hook} the same as a JSON string, ${hooks_folder} where `files` and
# `plugins` go, and ${session} the session's id. With `folder`, the `files` go in a passing folder under that.
launch:
  - {arguments: [--no-sandbox], variables: {MYAGENT_UPDATES: "0"}}
  - {needs: hooks, settings: {hooks: {PreToolUse: "${hook}", PostToolUse: "${hook}"}}}
  - {needs: hooks, unless: [--mode], unless_set: [mode=plan], arguments: [--no-prompts]}
settings_flag: --settings                      # `settings` reach it by this,
settings_variable: MYAGENT_SETTINGS            # or by this.
plugins: [tell.mjs]                            # files of Stopline's shims/

# The hook takes Claude Code's messages, or Gemini's. The replies are Claude Code's unless they are given here.
expects_hooks: true                            # Until one has arrived, its commands and edits ask.
no_hooks_with: [--bare]                        # flags and variables with which it would skip them
no_hooks_if: {"${home}/settings.json": '"hooks": false'}
refusal_reply: {decision: deny, reason: "${reason}"}
result_field: tool_response.text
result_reply: {decision: deny, reason: "${text}"}   # ${result} is the result in its own shape, without the secrets
tools:                                         # the action, then the fields of the tool's input that say on what
  Shell: bash command
  Search: grep pattern path
skill_folders: ["${home}/skills"]              # Writing in these two is a setup request.
trust_files: ["${home}/trusted.json"]
