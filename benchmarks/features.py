"""What the features for secrets and checkpoints take in a running session, on a usual input and on ten times that."""

import json
import statistics
import subprocess
import tempfile

from harness import STOPLINE, Box
from timing import heading, ms, row

_TEXT = "    result = compute(value, limit=12) or fallback['name']  # the usual case\n"
_PRESET = """launch: [{needs: hooks, variables: {HOOK: "${hook}"}}]\ntools: {Write: edit path}"""
# The engine: it runs each line that it is given, and says how long that took.
_ENGINE = """#!/bin/bash
while read -r line; do start=$EPOCHREALTIME; eval "$line" >/dev/null || exit; echo $start $EPOCHREALTIME; done
"""
_HOOK = 'sh -c "$HOOK" < call'


def write(box, names, text):
    for name in names:
        (box.project / name).parent.mkdir(exist_ok=True)
        (box.project / name).write_text(text)


def untracked_files(box, count):
    write(box, (f"many/{number}.txt" for number in range(count)), _TEXT * 50)
    return "cat many/*"


def untracked_bytes(box, size):
    write(box, ["data.txt"], _TEXT * (size // len(_TEXT)))
    return "cat data.txt"


def tracked_files(box, count):
    blob = box.setup("git hash-object notes.txt").strip()
    box.setup(f"seq -f '100644 {blob}\td%g/file.c' {count} | git update-index --index-info")
    return "cat notes.txt"


def env_file(box, count):
    write(box, [".env"], "".join(f"API_KEY_{number}=a81Kf0zQ7pLm2Xw9b72J{number:04}\n" for number in range(count)))
    box.configure("placeholders: [.env]")
    return "cat .env"


def tool_call(box, size):
    call = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"path": "a", "text": "x" * size}}
    write(box, ["call"], json.dumps(call))
    return _HOOK


def tool_result(box, size):
    env_file(box, 20)
    text = _TEXT * (size // len(_TEXT)) + "a81Kf0zQ7pLm2Xw9b72J0001"
    write(box, ["call"], json.dumps({"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_response": text}))
    return f"[[ $({_HOOK}) == *updatedToolOutput* ]]"


def turn(box, count):
    untracked_files(box, count)
    write(box, ["call"], json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "go on"}))
    return f"{_HOOK}; for file in many/*; do echo more >> $file; done"


# name: the usual size, and a function that furnishes the project and returns the line to time
FEATURES = {
    "reading untracked files, 4 kB each": (100, untracked_files),
    "reading one untracked file, bytes": (10_000, untracked_bytes),
    "reading a tracked file, files in git's index": (3_000, tracked_files),
    "reading `.env` with placeholders, secrets in it": (20, env_file),
    "a hook before a tool, bytes in the call": (10_000, tool_call),
    "masking a tool's result, bytes": (30_000, tool_result),
    "a checkpoint and then edits, files": (30, turn),
}


def seconds(size, furnish, rounds):
    """For the first time in a session, and for later ones."""
    with tempfile.TemporaryDirectory() as folder:
        box, sessions = Box(folder), []
        box.setup(f"mkdir ~/.config/stopline/engines; echo '{_PRESET}' > ~/.config/stopline/engines/toy.yaml")
        (box.home / "bin/toy").write_text(_ENGINE)
        (box.home / "bin/toy").chmod(0o755)
        lines = f"sleep 0.1\n{f'{furnish(box, size)}{chr(10)}' * 6}"
        for _ in range(rounds):
            options = {"cwd": box.project, "env": box.env, "capture_output": True, "text": True}
            done = subprocess.run([STOPLINE, "run", "--", "toy"], input=lines, **options)
            assert done.returncode == 0, done.stderr
            _, first, *later = (float(end) - float(start) for start, end in map(str.split, done.stdout.splitlines()))
            sessions.append((first, statistics.median(later)))
        return [statistics.median(column) for column in zip(*sessions, strict=True)]


def report(_, rounds):
    heading("In a session", "Usual size", "First time", "Later", "Ten times that, first time", "Later")
    for name, (size, furnish) in FEATURES.items():
        row(name, f"{size:,}", *(ms(taken) for each in (size, size * 10) for taken in seconds(each, furnish, rounds)))
