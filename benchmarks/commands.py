"""The commands that people and engines wait for, on a usual input and on ten times that."""

import statistics
import tempfile
import time

from harness import Box
from timing import heading, ms, row

_CHANGES = "stopline run -- bash -c 'for f in many/*; do echo more >> $f; done' 2>/dev/null"
_FILES = 'mkdir -p many; text=$(seq 100); for n in $(seq {size}); do echo "$text" > many/$n; done'
_RECORDS = "stopline run -- bash -c 'seq {size} | xargs touch'"
_TURNS = """python3 -c '
from stopline.approval.control_socket import call_each
from stopline.audit.sessions import sessions_here
import subprocess
with subprocess.Popen(["stopline", "run", "--", "bash"], stdin=-1, stdout=-1, text=True) as shell:
    for turn in range({size}):
        print("echo", turn, "| tee file{0..9}", file=shell.stdin, flush=True), shell.stdout.readline()
        call_each(sessions_here(), "checkpoint", label="a turn")'"""
_LOCK_FILE = """seq -f '"resolved": "https://packages.example.test/p%g.tgz",' {size} > package-lock.json"""
_VARIABLES = "for n in $(seq {size}); do echo API_KEY_$n=a81Kf0zQ7pLm2Xw9b72J$n; done > ~/variables"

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
    "diff --since last, checkpoints": (30, _TURNS, "", "stopline diff --since last"),
    "init, packages in the lock file": (1000, _LOCK_FILE, "", "stopline init"),
    "run, secret variables": (10, _VARIABLES, "", "set -a; . ~/variables; stopline run -- true"),
    "log, records": (1000, _RECORDS, "", "stopline log"),
    "log --verify, records": (1000, _RECORDS, "", "stopline log --verify"),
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


def report(_, rounds):
    heading("Command", "Usual size", "Time", "Ten times that")
    for name, (size, *steps) in COMMANDS.items():
        row(name, f"{size:,}", *(ms(seconds(each, *steps, rounds)) for each in (size, size * 10)))
