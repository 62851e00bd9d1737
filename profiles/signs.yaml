# What `stopline init` looks for. Each pattern's first group is a URL, or for `ports` a port. Files are relative to the
# workspace and the two levels of folders beneath it, unless they start at ~ or /.

# Where packages come from.
registries:
  - files: [package-lock.json, npm-shrinkwrap.json, yarn.lock, pnpm-lock.yaml]
    pattern: '(?:resolved"?:?|tarball:) "?(http[^\s"}]+)'
  - files: [.npmrc, ~/.npmrc, .yarnrc, ~/.yarnrc, .yarnrc.yml, ~/.yarnrc.yml, bunfig.toml]
    pattern: '(?im)^[^#;\n]*registry(?:server)?"?\s*[=:]?\s*"?(http[^\s"]+)'
  - files: [uv.lock, poetry.lock, pdm.lock, Pipfile, Pipfile.lock, uv.toml, ~/.config/uv/uv.toml]
    pattern: '\b(?:url|registry)"?\s*[=:]\s*"(http[^"]+)'
  - files: ["requirements*.txt", ~/.config/pip/pip.conf, ~/.pip/pip.conf, /etc/pip.conf]
    pattern: '(?m)^[^#\n]*index-url[\s=]+(http\S+)'
  - files: [.cargo/config.toml, ~/.cargo/config.toml, Cargo.lock]
    pattern: '"sparse\+(http[^"]+)'
  - files: [Gemfile.lock]
    pattern: 'remote: (http\S+)'
  - files: [pom.xml, ~/.m2/settings.xml]
    pattern: '<(?:repository|pluginRepository|mirror)>(?:[^<]|<(?!url>|/(?:repository|pluginRepository|mirror)>))*+<url>\s*(http[^<\s]+)'
  - files: [.pre-commit-config.yaml]
    pattern: 'repo: (http\S+)'
registry_variables:
  [npm_config_registry, NPM_CONFIG_REGISTRY, PIP_INDEX_URL, PIP_EXTRA_INDEX_URL, UV_INDEX_URL, UV_DEFAULT_INDEX, GOPROXY]

# Tools that can print the registry which they use when nothing names one. They run outside the project.
registry_commands:
  package.json: [npm, config, get, registry]
  go.mod: [go, env, GOPROXY]

# Services on this machine.
ports:
  - files: ["compose.y*ml", "docker-compose*.y*ml"]
    pattern: '(?m)^\s*-\s*["'']?(?:[\d.]+:)??(?:\$\{\w+:-)?(\d{2,5})\}?:\d+'
  - files: [".env", ".env.*"]
    pattern: '(?m)^[^#\n]*\b(?:localhost|127\.0\.0\.1):(\d{2,5})\b'

hook_managers:
  husky: [.husky]
  pre-commit: [.pre-commit-config.yaml]
  lefthook: [lefthook.yml, .lefthook.yml]
