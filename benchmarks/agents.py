"""A scripted task in each real agent CLI, start-up included: run a command, write a file, finish."""

import functools
import shlex
import tempfile

from engine_rig import HEADLESS, MAIN_ENGINES, Rig
from harness import Box
from timing import heading, in_turn, ms, row
from wrappers import PROBE

# With no network, bare Codex would wait five seconds for a lookup that a session refuses at once.
_FAIL_FAST = "HTTPS_PROXY=http://127.0.0.1:1 NO_PROXY=127.0.0.1"
# Bare, each engine needs its own prompts turned off, which its preset does in a session.
UNPROMPTED = {
    "claude": "{} --dangerously-skip-permissions",
    "codex": f"env {_FAIL_FAST} {{}} --dangerously-bypass-approvals-and-sandbox",
    "gemini": "env GEMINI_CLI_TRUST_WORKSPACE=true {} --yolo",
    "opencode": """env OPENCODE_PERMISSION='{{"*": "allow"}}' npm_config_fetch_retries=0 {}""",
}
# opencode installs this package once, and waits for that if it has a plugin. Offline it would try at every start.
_AFTER_FIRST_START = """
mkdir -p ~/.config/opencode/node_modules; cd ~/.config/opencode
echo '{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}' > package-lock.json
"""


def times(rig, rounds):
    made = rig.box.project / "made.txt"

    def task(command):
        made.unlink(missing_ok=True)
        rig.script(rig.shell("cat notes.txt > copy.txt && git status -s"), rig.write(made, "made"))
        result = rig.box.host(f"exec {rig.inside} {command}")
        assert (result.status, result.cards, made.exists()) == (0, [], True), result.output

    line = HEADLESS[rig.name]
    bare = UNPROMPTED[rig.name].format(line)
    commands = (bare, f"$RUN -- {line}", f"{shlex.join(PROBE)} {bare}")
    return in_turn([functools.partial(task, command) for command in commands], rounds)


def report(_, rounds):
    heading("Agent task", "Bare", "Stopline", "Added", "Added by the empty probe")
    for name in MAIN_ENGINES:
        with tempfile.TemporaryDirectory() as folder:
            (box := Box(folder)).setup(_AFTER_FIRST_START)
            rig = Rig(box, name)
            try:
                bare, guarded, probed = times(rig, rounds)
            finally:
                rig.close()
        row(name, ms(bare), f"{guarded / bare:.2f}", ms(guarded - bare), ms(probed - bare))
