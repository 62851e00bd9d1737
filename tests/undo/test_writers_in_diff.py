"""What diff and the closing line say of dependency folders, caches, and files that run by themselves."""

import json
import re

_NPM = """import os, subprocess
os.makedirs("node_modules/new"); os.makedirs("dist")
for name in "abc":
    open("node_modules/tmp", "w").close(); os.rename("node_modules/tmp", f"node_modules/new/{name}")
subprocess.run("echo > node_modules/new/by-script; echo > dist/out.js", shell=True)"""


def test_diff_sums_up_tools_and_lists_what_other_programs_changed(box):
    (box.home / "bin/npm").write_text(_NPM)
    box.setup(
        "mkdir -p node_modules/dep ~/.m2/repository/a; echo dist >> .gitignore; "
        "echo ok | tee node_modules/dep/{index.js,gone.js,opened.js} ~/.m2/repository/a/b.jar; sleep 0.05"
    )
    result = box.run(
        """python3 ~/bin/npm; sed -i s/ok/bad/ node_modules/dep/index.js; rm node_modules/dep/gone.js
        : >> node_modules/dep/opened.js; mkdir $TMPDIR/x; touch $TMPDIR/x/y; mv $TMPDIR/x node_modules/
        echo bad > ~/.m2/repository/a/b.jar; mkdir -p $XDG_CACHE_HOME; echo > $XDG_CACHE_HOME/note""",
        ["once"],
    )
    assert "4 files in dependency, build or cache folders changed by no build tool" in result.stderr
    shown = box.setup("stopline diff").splitlines()
    assert {"node_modules: 3 files, by npm", "node_modules: 1 file, by sed", "dist: 1 file, by dash"} <= {*shown}
    assert [line for line in shown if "(by " in line] == [
        f"changed {box.home}/.m2/repository/a/b.jar (by bash)",
        "deleted node_modules/dep/gone.js (by rm)",
        "changed node_modules/dep/index.js (by sed)",
        "created node_modules/new/by-script (by dash)",
        "created node_modules/x/y (by mv)",
    ]
    record = json.loads(box.setup("stopline diff --json node_modules/dep/index.js"))
    assert (record["action"], record["by"]) == ("changed", "sed")


def test_the_closing_line_names_changed_files_that_run_by_themselves(box):
    box.setup(
        """mkdir -p tools web .venv/bin; touch tools/{inner.sh,unused.sh,setup.js} .venv/{pyvenv.cfg,bin/activate}
        printf '#!/bin/sh\\n"$(git rev-parse --show-toplevel)"/tools/check.sh # \\nnpm run lint' > .git/hooks/pre-push
        echo '. "$(dirname "$0")/inner.sh"' > tools/check.sh
        echo '{"scripts": {"postinstall": "node tools/setup.js", "lint": "a", "test": "a"}}' > package.json
        cp package.json web"""
    )
    result = box.run(
        """echo : | tee -a tools/{inner.sh,unused.sh,setup.js} .venv/bin/activate src/app.py
        sed -i 's/"lint": "a"/"lint": "b"/' package.json; sed -i 's/"test"/"prepare"/' web/package.json"""
    )
    assert result.stderr.partition("outside: ")[2].partition(". `")[0].split(", ") == [
        ".venv/bin/activate (an activation script)",
        "package.json (its lint script is called by .git/hooks/pre-push)",
        "tools/inner.sh (called by tools/check.sh)",
        "tools/setup.js (called by the postinstall script)",
        "web/package.json (its prepare script)",
    ]
    settings = "mkdir -p .claude/agents; echo hooks: > .claude/agents/a.md; echo name: > .claude/agents/b.md"
    named = box.run(f"{settings}; echo script-shell=x > .npmrc; echo fund=false > web/.npmrc").stderr
    assert re.findall(r"(\S+) \(", named) == [".claude/agents/a.md", ".npmrc"]
    assert "by itself" not in box.run("""sed -i 's/"test": "a"/"test": "b"/' package.json""").stderr
