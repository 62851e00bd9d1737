"""What is timed. `prepare` runs once and `reset` before each run, both unguarded, in the workspace."""

from typing import NamedTuple


class Workload(NamedTuple):
    name: str
    run: str
    prepare: str = ""
    reset: str = ""


_NODE_PROJECT = """
    test -d app && exit; mkdir app; cd app; echo '{"name": "app"}' > package.json
    npm install --silent --cache ../npm-cache eslint@9 express@4; echo 'export default [];' > eslint.config.mjs
"""
_SOURCE_TREE = """
python3 - <<'P'
import os, random, sys
pick = random.Random(1)
for number in range({count}):
    os.makedirs(folder := f"{name}/d{{number // 400}}/e{{number // 20}}", exist_ok=True)
    with open(f"{{folder}}/f{{number}}.c", "w") as file:
        file.write("".join(f"int v{{pick.random()}};\\n" for _ in range(pick.randrange(20, 200))))
P
"""

WORKLOADS = [
    Workload(
        "click's test suite",
        "cd suite; PYTHONPATH=src python3 -m pytest -q -p no:cacheprovider -p no:hypothesispytest -W ignore "
        "-k 'not pager and not expand_args and not surrogates' tests",
        "python3 -m pip download -q --no-deps --no-binary click click==8.1.8; mkdir suite; "
        "tar xf click-*.tar.gz -C suite --strip 1",
    ),
    Workload(
        "cargo build (serde_json)",
        "cd crate; cargo build -q --offline",
        """
        mkdir -p crate/src crate/.cargo; cd crate
        echo 'fn main() { println!("{}", serde_json::json!([1])); }' > src/main.rs
        printf '[package]\\nname = "c"\\nversion = "0.1.0"\\nedition = "2021"\\n' > Cargo.toml
        printf '[dependencies]\\nserde_json = "1"\\n' >> Cargo.toml
        printf '[source.crates-io]\\nreplace-with = "debian"\\n' > .cargo/config.toml
        printf '[source.debian]\\ndirectory = "/usr/share/cargo/registry"\\n' >> .cargo/config.toml
        """,
        "rm -rf crate/target",
    ),
    Workload("Python imports", "python3 -c 'import asyncio, sqlglot, rich.console, pytest, dns.resolver, pyroute2'"),
    Workload("a Node app's start (eslint)", "cd app; node node_modules/.bin/eslint eslint.config.mjs", _NODE_PROJECT),
    Workload("300 execs", "for i in {1..300}; do /bin/true; done"),
    Workload(
        "make -j2, 30 C files",
        "make -s -j2 -C c",
        """
        mkdir c; cd c
        for i in {1..30}; do
            printf '#include <stdio.h>\\n#include <stdlib.h>\\nint f%d(void) { return puts("x"); }\\n' $i > f$i.c
        done
        echo 'int main(void) { return 0; }' > main.c; printf 'main: $(patsubst %%.c,%%.o,$(wildcard *.c))\\n' > Makefile
        """,
        "rm -f c/*.o c/main",
    ),
    Workload(
        "untar and rm -rf, 3,000 files",
        "tar --no-same-owner --no-same-permissions -xzf tree.tgz && rm -rf tree",
        _SOURCE_TREE.format(name="tree", count=3000) + "tar czf tree.tgz tree; rm -r tree",
    ),
    Workload(
        "npm install, warm cache",
        "cd app; npm ci --silent --offline --no-audit --cache ../npm-cache",
        _NODE_PROJECT,
        "rm -rf app/node_modules",
    ),
    Workload(
        "pip install, local wheels",
        "python3 -m pip install -q --no-index -f wheels -t .venv rich",
        "python3 -m pip download -q -d wheels rich",
        "rm -rf .venv",
    ),
    Workload(
        "git checkout, 3,000 files",
        "git -C repo checkout -q other && git -C repo checkout -q main",
        _SOURCE_TREE.format(name="repo", count=3000)
        + """
        cd repo; git init -q -b main; git add .; git commit -qm one; git switch -qc other
        find . -name '*.c' | xargs sed -i 1d; git commit -qam two; git switch -q main
        """,
    ),
    Workload("ripgrep, 20,000 files", "! rg --no-ignore needle big", _SOURCE_TREE.format(name="big", count=20000)),
]
