"""One project's two days in a furnished home, bare or guarded."""

import collections
import contextlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from stopline.approval.inbox import waiting_cards

STEPS = ("install", "build", "test", "commit")
SECONDS_A_DAY = 900
_ANSWERS = ("project", "placeholders", "once")  # the first that a card offers
_PASSED_ON = re.compile(r".*(CERT|CERTS|CERT_FILE|BUNDLE|CAINFO|_PROXY|_proxy|REGISTRY|INDEX_URL)")
# What the test runners say of their tests.
_RESULT = re.compile(
    r"(?<!ok )\b\d+ (?:pass|fail|skip|pending|ignored)\w*|^# (?:pass|fail|PASS:|FAIL:) +\d+|--- (?:PASS|FAIL|SKIP)"
    r"|Tests run: \d+, Failures: \d+, Errors: \d+|\d+ tests failed out of \d+| (?:PASSED|FAILED)$|test OK",
    re.MULTILINE,
)


class Day(NamedTuple):
    outcome: dict  # sets of lines, which must be the same bare and guarded
    cards: list


class Home:
    def __init__(self, folder, source, settings):
        """`settings` are the variables that home.sh reads."""
        self.folder, self.project = folder, folder / "home/code" / source.name
        (home := folder / "home").mkdir(parents=True)
        cargo = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
        self.environment = {
            **{name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)},
            "HOME": str(home),
            "PATH": f"{home}/.local/bin:{cargo}/bin:/usr/local/bin:/usr/bin:/bin",
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", f"{Path.home()}/.rustup"),
            # Java takes the home from the list of users. The rest saves time in short runs.
            "JAVA_TOOL_OPTIONS": f"-Duser.home={home} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "TRACKER_TOKEN": "4f9c2a7e1b8d4c6fa3e5d7b9c1a2e4f6",
        }
        script = f"{Path(__file__).with_name('home.sh').read_text()}\ngit clone -q {source} {self.project}"
        subprocess.run(["bash", "-ec", script], env=self.environment | settings, check=True)
        (self.project / ".env").write_text("DEBUG=1\nSERVICE_API_KEY=9b1d6f3a8c2e4d7fb5a0c3e6d9f2b4a7\n")

    def outside(self, script):
        return subprocess.run(
            ["bash", "-ec", script],
            cwd=self.project,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=SECONDS_A_DAY,
        )

    def day(self, project, number, is_guarded):
        comment = "#" if project["language"] == "Python" else "//"
        steps = {"commit": "git add -A; git commit -m work", **project}
        script = f"echo '{comment} day {number}' >> {project['edit']}\n" + "".join(
            f"(set -e\n{steps[step]}\n); printf '\\n@@ {step} %s\\n' $?\n" for step in STEPS if step in steps
        )
        wrapper = [Path(sys.executable).with_name("stopline"), "run", "--wait", "60", "--"] if is_guarded else []
        log = self.folder / f"day-{number}.log"
        desktop = ["dbus-run-session", f"--config-file={self.environment['HOME']}/dotfiles/bus.conf", "--"]
        cards = self._run([*desktop, *wrapper, "bash", "-c", script], log)
        output = log.read_text(errors="replace")
        statuses = dict(re.findall(r"^@@ (\w+) (\d+)$", output, re.MULTILINE))
        outcome = {step: {statuses.get(step, "did not end")} for step in STEPS if step in steps}
        outcome["results"] = {
            f"{said} x{count}" for said, count in collections.Counter(_RESULT.findall(output)).items()
        }
        outcome["refusals"] = set(re.findall(r"stopline: .*refused.*", output, re.IGNORECASE))
        repository = self.outside("git show --format=%s --name-status; git status -s; git stash list")
        outcome["repository"] = set(repository.stdout.splitlines())
        return Day(outcome, cards)

    def _run(self, command, log):
        """Answers each card as a person would who wants to be left alone."""
        os.environ["XDG_STATE_HOME"] = f"{self.environment['HOME']}/.local/state"  # where the inbox is looked for
        apart = {"start_new_session": True} if sys.stdin.isatty() else {"process_group": 0}  # No card at the terminal.
        cards = []
        with log.open("w") as output:
            process = subprocess.Popen(
                command,
                cwd=self.project,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                **apart,
            )
        try:
            for _ in range(SECONDS_A_DAY * 5):
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(0.2)
                    break
                for waiting in waiting_cards()[:1]:  # A yes may close the others.
                    cards.append(waiting.card.as_json())
                    waiting.answer(next(each for each in _ANSWERS if each in waiting.card.choices), "inbox")
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        return cards


def two_days(home, project, is_guarded):
    """In the evening between them, the owner installs outside."""
    home.outside(project.get("set_up", "")).check_returncode()
    first = home.day(project, 1, is_guarded)
    evening = home.outside(project.get("install", ""))
    (home.folder / "evening.log").write_text(evening.stdout)
    first.outcome["install outside"] = {str(evening.returncode)}
    return [first, home.day(project, 2, is_guarded)]
