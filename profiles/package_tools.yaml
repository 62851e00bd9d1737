# Package managers and build tools, each with globs for what it is called: its program, the script or module that an
# interpreter runs, or a Java program's main class or jar.
tools:
  npm: [npm, npx, npm-cli.js, npx-cli.js]
  pnpm: [pnpm, pnpx, pn, pnx, pnpm.*js, pnpx.*js]
  yarn: [yarn, yarnpkg, yarn.js, yarn-*.*js]
  bun: [bun, bunx]
  deno: [deno]
  corepack: [corepack, corepack.js]
  pip: [pip, pip3*, __pip-runner__.py, ensurepip, pip-sync]
  venv: [venv, virtualenv]
  uv: [uv, uvx]
  poetry: [poetry]
  pipenv: [pipenv]
  pdm: [pdm]
  hatch: [hatch]
  tox: [tox, nox]
  rehash: [pyenv-rehash, rbenv-rehash, nodenv-rehash]
  conda: [conda, mamba, micromamba, pixi]
  cargo: [cargo, cargo-*, rust-analyzer, maturin]
  go: [go]
  maven: [org.codehaus.plexus.classworlds.launcher.Launcher, org.apache.maven.wrapper.MavenWrapperMain, mvnd]
  mvnw: [mvnw]
  gradle: [org.gradle.launcher.*, org.gradle.wrapper.GradleWrapperMain, gradle-wrapper.jar, gradle-*cli-main-*.jar,
           worker.org.gradle.*, org.jetbrains.kotlin.daemon.KotlinCompileDaemon]
  sbt: [sbt-launch*.jar, xsbt.boot.Boot]
  clojure: [leiningen.core.main, clojure.tools.deps.*]
  ant: [org.apache.tools.ant.launch.Launcher]
  bundler: [bundle, bundler, gem]
  composer: [composer, composer.phar]
  dotnet: [dotnet]

# What a tool starts to write its cache for it.
helpers:
  cargo: [git*]
  bundler: [git*]
  mvnw: ["*"]
  rehash: [cat, chmod, rm]
  pip: [python*]

# These run any script, too. For `stopline diff`, they are package managers only with these subcommands.
are_tools_only_for:
  bun: [install, i, add, a, remove, rm, update, ci, link, patch, pm, build, create]
  deno: [install, i, add, remove, cache, outdated, compile]

# `stopline diff` counts what these and the tools above write in dependency and build folders, and lists the rest.
build_tools:
  [make, gmake, cmake, ctest, ninja, meson, bazel*, buck*, scons, ccache, sccache, "*gcc*", "*g++*", cc, c++, cc1*,
   clang*, as, "*-as", ld, ld.*, "*-ld*", lld, rust-lld, mold, collect2, lto*, ar, "*-ar", "*ranlib", "*strip",
   "*objcopy", rustc, rustdoc, clippy-driver, zig, javac, kotlinc, swiftc, swift-*, dart, flutter, mix, beam.smp, dune,
   node-gyp, gyp_main.py, tsc, tsgo, vue-tsc, esbuild, swc, vite, vitest, rollup, rolldown, webpack, webpack-cli, rspack,
   parcel, turbo, nx, next, next-*, nuxt, nuxi, astro, svelte-kit, ng, tsup, babel, jest, jest-*, eslint, prettier,
   prisma, c8, nyc, pytest, py.test, coverage, mypy, dmypy, ruff, build, sphinx*, mkdocs, terraform, tofu,
   docker-buildx, docker-compose]

# These write git's hooks at each install, mostly as they were, even when their command names one.
hook_managers: [pre-commit, pre_commit, prek, lefthook]

# Their processes ask one another by UDP to let go of a shared cache's lock, and wait for it otherwise.
share_locks_by_udp: [gradle]

# These are known by what they are told to run.
interpreters: [python*, pypy*, node, nodejs, ruby*, php*, sh, dash, bash]

# Not even an installer may put a program of one of these names ahead of the real one on your PATH.
everyday_programs:
  [git, ssh, scp, sudo, su, gpg, sh, bash, zsh, env, ls, cat, less, more, grep, sed, awk, find, cp, mv, rm, mkdir, curl,
   make, cc, gcc, vi, vim, nano, docker, gh, stopline]
