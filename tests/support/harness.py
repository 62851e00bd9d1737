"""A throwaway home and project, and the real `stopline` run in them."""

import json
import os
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(__file__).with_name("programs")
STOPLINE = str(Path(sys.executable).with_name("stopline"))
PATIENCE = int(os.environ.get("STOPLINE_TEST_PATIENCE", "1"))  # multiplies time-outs, for emulated machines

# Shell functions. `answer WORD` waits for a card, and answers it from a terminal at this computer.
ANSWER_HERE = """
first() { python3 -c 'import json,sys; print(json.load(sys.stdin)[0]["id"])' 2>/dev/null; }
card() { for _ in $(seq 200); do stopline inbox --json | first && break; sleep 0.05; done; }
answer() { script -qec "stopline approve $(card) $1" /dev/null; }"""

_FIXTURE = r"""
mkdir -p proj/src other .ssh .config/stopline bin
printf '[user]\n\tname = Test\n\temail = test@example.invalid\n' > .gitconfig
echo outside-one > other/one.txt; echo outside-two > other/two.txt; echo SECRET-ssh > .ssh/id_ed25519
cd proj; git init -q -b main
echo first > notes.txt; echo 'print(1)' > src/app.py; printf '.env\nnode_modules/\n' > .gitignore
echo API_KEY=SECRET-env > .env; git add .; git commit -qm start
"""

# Records each card, and gives the next prepared answer. "once 2" answers after two seconds.
_APPROVER = r"""#!/bin/sh
card=$(cat)
number=$(flock "$0.cards" sh -c 'printf "%s\n" "$1" >> "$0"; wc -l < "$0"' "$0.cards" "$card")
set -- $(sed -n "${number}p" "$0.answers")
sleep "${2:-0}"; echo "${1:-deny}"
"""


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    cards: list

    @property
    def kinds(self):
        return [card["kind"] for card in self.cards]

    @property
    def output(self):
        return self.stdout + self.stderr


class Box:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self.home = self.root / "home"
        self.project = self.home / "proj"
        self.other = self.home / "other"
        self.approver = self.root / "approver"
        self.home.mkdir()
        self.approver.write_text(_APPROVER)
        self.approver.chmod(0o755)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.home}/bin:{Path(STOPLINE).parent}:{os.environ['PATH']}",
            "LANG": "C.UTF-8",
            "TERM": "xterm",
            "SHELL": "/bin/bash",
            "RUN": f"{STOPLINE} run --approver {self.approver}",
        }
        self.prepare([])
        subprocess.run(["sh", "-ec", _FIXTURE], cwd=self.home, env=self.env, check=True)

    def prepare(self, answers):
        Path(f"{self.approver}.answers").write_text("".join(f"{answer}\n" for answer in answers))
        Path(f"{self.approver}.cards").write_text("")

    def cards(self):
        return [json.loads(line) for line in Path(f"{self.approver}.cards").read_text().splitlines()]

    def host(self, script, answers=(), timeout=120, **env):
        """Run unguarded shell in the project. In it, $RUN is `stopline run` with the scripted approver."""
        self.prepare(answers)
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=self.project,
            env={**self.env, **env},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout * PATIENCE,
            start_new_session=True,
        )
        return Result(done.returncode, done.stdout, done.stderr, self.cards())

    def setup(self, script):
        result = self.host(f"set -e\n{script}")
        assert result.status == 0, result.output
        return result.stdout

    def run(self, script, answers=(), flags="", **options):
        """Run shell in the sandbox."""
        return self.host(f"exec $RUN {flags} -- bash -c {shlex.quote(script)}", answers, **options)

    def python(self, source, answers=(), flags="", **options):
        """Run Python in the sandbox, as a command of the engine."""
        return self.run(f"python3 -c {shlex.quote(source)}; exit $?", answers, flags, **options)

    def configure(self, text):
        (self.home / ".config/stopline/config.yaml").write_text(text)


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds * PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value
