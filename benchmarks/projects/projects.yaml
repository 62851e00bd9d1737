# What `run.py` works on. Every command is shell, and runs at the top of the project.
#
# source    pypi, npm or debian, and the name there
# prepare   runs once, before the first commit. It cuts development dependencies down to what the tests need
# set_up    runs outside in each checkout, as its owner once did
# edit      the file that each day changes
# needs     the first day's cards that are there for a reason, by kind: a registry's hosts, new hooks, a key file

# These must be installed. The mirror serves the libraries among them.
debian:
  [dpkg-dev, dbus-daemon, openssh-client, python3-venv, golang-go, maven, default-jdk-headless, cmake, ninja-build, ccache,
   autoconf, automake, libtool, librust-serde-dev, librust-walkdir-dev, librust-tempfile-dev, librust-doc-comment-dev,
   golang-github-spf13-cobra-dev, golang-github-sirupsen-logrus-dev, golang-github-inconshreveable-mousetrap-dev,
   golang-github-stretchr-testify-dev, golang-golang-x-sys-dev, junit4, libsurefire-java,
   libmaven-compiler-plugin-java, libmaven-resources-plugin-java, libmaven-jar-plugin-java]

# These go into a folder of the benchmark's, and each home has links to them.
tools:
  pypi: [uv, poetry, hatch, tox, pipenv, pre-commit, meson]
  npm: [yarn@1, bun@1, pnpm@10, pnpm12@npm:pnpm@12]
  conda: [gradle=9]

defaults:
  Python: &python
    language: Python
    needs: {network: 2}
  uv: &uv
    <<: *python
    with: uv
    build: uv build --wheel
  Node: &node
    language: Node
    needs: {network: 1}
    edit: index.js
  Rust: &cargo
    language: Rust
    with: cargo
    needs: {network: 1}
    edit: src/lib.rs
    install: cargo fetch
    build: cargo build
    test: cargo test --lib --tests
  Go: &go
    language: Go
    with: go
    needs: {network: 1}
    prepare: rm -f go.sum
    install: go mod tidy -e
    build: go build ./...
    test: go test -vet=off -v .
  Java: &maven
    language: Java
    with: Maven
    needs: {network: 1}
    build: mvn -B compile
    test: mvn -B package
  C: &c
    language: C

projects:
  click:
    <<: *python
    with: pip, pre-commit
    source: pypi click==8.1.8
    edit: src/click/core.py
    prepare: |
      cat > .pre-commit-config.yaml <<'YAML'
      repos: [{repo: local, hooks: [{id: compile, name: compile, entry: python3 -m py_compile, language: system, types: [python]}]}]
      YAML
    set_up: pre-commit install; echo unstaged >> README.md
    install: pre-commit install; test -d .venv || python3 -m venv .venv; .venv/bin/pip install --no-compile -e . 'pytest<9'
    build: .venv/bin/pip wheel --no-deps -w dist .
    test: .venv/bin/pytest -q tests/test_{basic,termui,testing,types}.py
    commit: git commit -m work src
  markupsafe:
    <<: *uv
    source: pypi markupsafe==3.0.2
    edit: src/markupsafe/_native.py
    install: uv venv --allow-existing; uv pip install -e . 'pytest<9'; uv tool run ruff --version
    test: .venv/bin/pytest -q
  paramiko:
    <<: *uv
    source: pypi paramiko==3.5.1
    edit: paramiko/util.py
    install: uv venv --allow-existing; uv pip install -e . 'pytest<9' pytest-relaxed icecream invoke
    test: .venv/bin/pytest -q tests/test_{pkey,config,hostkeys}.py -k 'not generate and not Canonical and not fqdn'
  requests:
    <<: *python
    with: Pipenv
    source: pypi requests==2.32.3
    edit: src/requests/utils.py
    needs: {network: 2, key: 1}
    install: test -f Pipfile.lock || pipenv lock; pipenv run pip install --no-compile -e . 'pytest<9' pysocks
    build: pipenv run python -m compileall -q src
    test: pipenv run pytest -q tests/test_{utils,structures,hooks}.py
  tomlkit:
    <<: *python
    with: Poetry
    source: pypi tomlkit==0.13.2
    edit: tomlkit/api.py
    prepare: sed -i -E '/^(pytest-cov|pre-commit|mypy|Sphinx|furo) /d; s/^python = .*/python = "^3.11"/' pyproject.toml
    install: poetry install; poetry add six; poetry remove six
    build: poetry build
    test: poetry run pytest -q tests/test_{api,toml_file,write}.py
  itsdangerous:
    <<: *python
    with: tox
    source: pypi itsdangerous==2.2.0
    edit: src/itsdangerous/signer.py
    prepare: printf 'pytest<9\nfreezegun\n' > requirements/tests.txt
    install: tox -e py --notest
    test: tox -e py --skip-pkg-install -- -q
  platformdirs:
    <<: *python
    with: Hatch
    source: pypi platformdirs==4.3.6
    edit: src/platformdirs/api.py
    prepare: |
      printf '[envs.default]\ninstaller = "uv"\ndependencies = ["pytest<9", "pytest-mock", "appdirs"]\n' > hatch.toml
    set_up: hatch config restore
    install: hatch env create
    build: hatch build -t wheel
    test: hatch run pytest -q tests/test_{api,unix,main}.py

  minimist:
    <<: *node
    with: npm, husky, lint-staged
    source: npm minimist@1.2.8
    prepare: |
      only tape
      npm pkg set devDependencies.husky=9 devDependencies.lint-staged=15 scripts.prepare=husky
      echo '{"*.js": "node --check"}' > .lintstagedrc; mkdir .husky; echo lint-staged > .husky/pre-commit
    needs: {network: 1, protected: 2}
    install: npm install
    build: npm pack
    test: npx tape 'test/*.js'
  express:
    <<: *node
    with: pnpm 10
    source: debian node-express --skip-patches
    prepare: only mocha supertest after cookie-parser
    install: pnpm add is-number; pnpm remove is-number
    build: pnpm pack
    test: pnpm exec mocha --exit --require test/support/env test/{app.router,res.download,res.cookie}.js
  ws:
    <<: *node
    with: pnpm 12
    source: debian node-ws
    prepare: only mocha; npm pkg delete peerDependencies peerDependenciesMeta
    install: pnpm12 install; pnpm12 add is-number; pnpm12 remove is-number
    build: pnpm12 pack
    test: pnpm12 exec mocha --exit --timeout 20000 -i -g 'cleans event' test/{websocket-server,sender,receiver}.test.js
  resolve:
    <<: *node
    with: Yarn 1
    source: npm resolve@1.22.8
    prepare: only tape array.prototype.map object-keys
    install: yarn install
    build: yarn pack
    test: yarn tape test/{dotdot,filter,mock,precedence}.js
  deep-equal:
    <<: *node
    with: Corepack, Yarn 4
    source: npm deep-equal@2.2.3
    prepare: |
      only tape available-typed-arrays for-each has-proto has-symbols has-typed-arrays semver object.getownpropertydescriptors
      npm pkg set packageManager=yarn@4.9.2; echo .yarn > .gitignore
    install: corepack yarn install
    build: corepack yarn pack
    test: corepack yarn tape test/cmp.js
  commander:
    <<: *node
    with: Bun
    source: debian node-commander
    prepare: only typescript; rm package-lock.json
    needs: {network: 1, key: 1}
    install: bun install
    build: bun build index.js --target node --outdir dist
    test: bun test tests/options.{bool,env,required,variadic}.test.js

  semver: {<<: *cargo, source: debian rust-semver, test: cargo test --test test_version}
  walkdir: {<<: *cargo, source: debian rust-walkdir}
  tempfile: {<<: *cargo, source: debian rust-tempfile, test: cargo test --test namedtempfile --test tempdir}
  itoa: {<<: *cargo, source: debian rust-itoa}

  cobra: {<<: *go, source: debian golang-github-spf13-cobra, edit: cobra.go, test: go test -vet=off -v -run 'Exec|Flag|Args' .}
  logrus: {<<: *go, source: debian golang-logrus, edit: logrus.go, build: go build .}
  fsnotify: {<<: *go, source: debian golang-fsnotify, edit: fsnotify.go, test: go test -vet=off -v -run 'TestRemove|TestEventString|TestWatchList' .}
  godotenv: {<<: *go, source: debian golang-github-joho-godotenv, edit: godotenv.go, set_up: rm .env}

  commons-cli:
    <<: *maven
    source: debian libcommons-cli-java
    prepare: perl -0pi -e 's{<(parent|build|reporting|profiles)>.*?</\1>}{}gs' pom.xml
    edit: src/main/java/org/apache/commons/cli/Util.java
    test: mvn -B package '-Dtest=*ParserTest,HelpFormatterTest'  # Others compare URLs, which looks their hosts up.
  json-simple:
    <<: *maven
    source: debian json-simple
    prepare: perl -0pi -e 's{<plugin>((?!<plugin>).)*?(javadoc|source|gpg|nexus-staging)-(maven-)?plugin.*?</plugin>}{}gs' pom.xml
    edit: src/main/java/org/json/simple/Jsoner.java
  disruptor:
    <<: *maven
    with: Gradle
    source: debian disruptor
    edit: src/main/java/com/lmax/disruptor/Sequence.java
    # Its own build file, and one test, are too old for today's Java.
    prepare: |
      rm src/test/java/com/lmax/disruptor/dsl/DisruptorTest.java
      cat > build.gradle <<'GRADLE'
      plugins { id 'java' }
      repositories { maven { url = mirror; allowInsecureProtocol = true; metadataSources { artifact() } } }
      dependencies { testImplementation 'junit:junit:4.13.2', 'org.hamcrest:hamcrest:2.2' }
      test { testLogging.events 'passed', 'failed' }
      GRADLE
    build: gradle jar
    test: gradle test --rerun --tests '*.SequenceGroupTest' --tests '*.UtilTest'; gradle --stop

  zlib:
    <<: *c
    with: configure, make
    source: debian zlib
    edit: adler32.c
    install: test -f configure.log || CFLAGS=-O0 ./configure --static
    build: make example minigzip
    test: make teststatic
  cjson:
    <<: *c
    with: CMake, AddressSanitizer
    source: debian cjson
    edit: test.c
    install: cmake -B build -G Ninja -DCMAKE_C_FLAGS=-fsanitize=address -DENABLE_CUSTOM_COMPILER_FLAGS=Off
    build: cmake --build build -t cJSON_test parse_examples
    test: ctest --test-dir build -R 'cJSON_test|parse_examples'
  libyaml:
    <<: *c
    with: Autotools
    source: debian libyaml
    edit: src/writer.c
    install: test -f Makefile || { autoreconf -fi; ./configure --disable-shared CFLAGS=-O0; }
    build: make -C src
    test: make -C tests test-version test-reader check-TESTS
  inih:
    <<: *c
    with: Meson, ccache
    source: debian libinih
    edit: ini.c
    install: test -d build || meson setup build -Dwith_INIReader=false
    build: meson compile -C build
    test: LD_LIBRARY_PATH=../build make -C tests test CC='ccache cc' CFLAGS=-I.. LDFLAGS=-L../build; echo test OK
