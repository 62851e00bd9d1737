# Files that a session may change, but that later run outside without your naming them. The closing line points them out.

# Globs for a file's name, or for the end of its path.
names:
  an install script: [setup.py, build.rs, binding.gyp, extconf.rb, .pnpmfile.cjs, hatch_build.py, pdm_build.py,
                      .yarn/plugins/*, .yarn/releases/*]
  an activation script: [bin/activate, bin/activate.*, bin/activate_this.py, bin/postactivate, activate.d/*, mise.toml,
                         .mise.toml, mise.local.toml, .mise.local.toml]
  run when Python starts: [site-packages/*.pth, sitecustomize.py, usercustomize.py]
  settings that a git hook runs: [.pre-commit-config.yaml, lefthook.yml, lefthook.yaml, .lefthook.yml, lefthook-local.yml,
                                  .lintstagedrc*, lint-staged.config.*, .overcommit.yml, .simple-git-hooks*]

# The same for settings, with a regular expression for what makes one run a program.
settings:
  "an engine's prompt with hooks or commands":
    names: [.claude/agents/*, .claude/commands/*, .claude/commands/*/*, SKILL.md, .gemini/commands/*, .opencode/command*/*]
    if: '(?m)^(hooks|mcpServers|allowed-tools):|![`{]'
  "an engine's variables": {names: [.gemini/.env, .qwen/.env, .codex/.env], if: '='}
  "a package manager's settings that name a program":
    names: [.npmrc, .yarnrc, .yarnrc.yml, .cargo/config, .cargo/config.toml, bunfig.toml, .mvn/extensions.xml, .mvn/jvm.config]
    if: '(?m)^\W*(script-shell|node-options|git|pnpmfile|yarn-path|yarnPath|plugins|rustc\S*|runner|linker|preload)\b|credential-provider|<extension>|agent'

# The scripts of a manifest that an install runs.
install_scripts:
  package.json: [preinstall, install, postinstall, preprepare, prepare, postprepare, prepublish, dependencies]
  composer.json: [pre-install-cmd, post-install-cmd, pre-update-cmd, post-update-cmd, pre-autoload-dump, post-autoload-dump]

# With git's own hooks, the files whose commands run by themselves. So does whatever they call.
hooks:
  [.husky/*, .githooks/*, .pre-commit-config.yaml, lefthook.y*ml, .lefthook.y*ml, .lintstagedrc*, .envrc, mise.toml,
   .mise.toml, .mcp.json, .claude/settings.json, .claude/settings.local.json, .claude/hooks/*, .codex/hooks.json,
   .codex/config.toml, .gemini/settings.json, .cursor/hooks.json, .cursor/mcp.json]
