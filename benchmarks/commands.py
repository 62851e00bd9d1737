"""The commands that people and engines wait for, on a usual input and on ten times that."""

import json
import statistics
import tempfile
import time

from harness import Box

_CHANGES = "stopline run -- bash -c 'for f in many/*; do echo more >> $f; done' 2>/dev/null"
_FILES = "mkdir -p many; for n in $(seq {size}); do seq 100 > many/$n; done"
_EXECS = "stopline run -- bash -c 'for n in $(seq {size}); do /bin/true $n; done'"

# name: the usual size, what is done once, what is done before each run, and what is timed
COMMANDS = {
    "check, commands in a line": (
        5,
        "",
        "",
        "stopline check \"$(yes 'git status && rm -rf build;' | head -n {size})\"",
    ),
    "check, files at stake": (300, _FILES, "", "stopline check 'rm -r many'"),
    "check, rows of SQL": (
        100,
        "yes 'delete from t where id = 1;' | head -n {size} > q",
        "",
        "stopline check 'psql -f q'",
    ),
    "diff, changed files": (300, f"{_FILES}; {_CHANGES}", "", "stopline diff"),
    "undo, changed files": (300, _FILES, _CHANGES, "stopline undo --yes"),
    "log, records": (1000, _EXECS, "", "stopline log"),
    "log --verify, records": (1000, _EXECS, "", "stopline log --verify"),
}


def seconds(size, prepare, reset, run, rounds):
    with tempfile.TemporaryDirectory() as folder:
        box, samples = Box(folder), []
        box.setup(prepare.replace("{size}", str(size)))
        for _ in range(rounds + 1):
            box.setup(reset)
            start = time.perf_counter()
            box.setup(run.replace("{size}", str(size)))
            samples.append(time.perf_counter() - start)
        return statistics.median(samples[1:])


_PRESET = """launch: [{needs: hooks, variables: {HOOK: "${hook}"}}]\ntools: {Write: edit path}"""
_ENGINE = """#!/bin/bash
sh -c "$HOOK" < call >/dev/null; start=$EPOCHREALTIME
for _ in {1..40}; do sh -c "$HOOK" < call >/dev/null || exit; done; echo $start $EPOCHREALTIME
"""


def hook_seconds(size):
    """For one call of a tool that writes this many bytes, from an engine that is a shell script."""
    with tempfile.TemporaryDirectory() as folder:
        box = Box(folder)
        box.setup(f"mkdir ~/.config/stopline/engines; echo '{_PRESET}' > ~/.config/stopline/engines/toy.yaml")
        box.setup(f"echo '{_ENGINE}' > ~/bin/toy; chmod +x ~/bin/toy")
        call = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"path": "a", "text": "x" * size}}
        (box.project / "call").write_text(json.dumps(call))
        start, end = map(float, box.setup("stopline run -- toy").split())
        return (end - start) / 40


def report(_, rounds):
    print("| Command | Usual size | Time | Ten times that |\n|---|---|---|---|")
    for name, (size, *steps) in COMMANDS.items():
        usual, tenfold = (seconds(each, *steps, rounds) * 1000 for each in (size, size * 10))
        print(f"| {name} | {size:,} | {usual:,.0f} ms | {tenfold:,.0f} ms |", flush=True)
    usual, tenfold = (hook_seconds(size) * 1000 for size in (10_000, 100_000))
    print(f"| a hook, bytes in the call | 10,000 | {usual:.0f} ms | {tenfold:.0f} ms |")
