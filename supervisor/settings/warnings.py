"""The warnings that a person must confirm once, at a terminal, before a session may start."""

import os
import re
import sys
from collections.abc import Iterator

from ..base.errors import StoplineError
from ..base.text import printable
from ..policy.matrix import switches_apply
from ..policy.model import Autonomy, Level, Rule, Ruleset
from . import consent

_DISPLAY_SOCKET = r"(?i)\.X11-unix|wayland"
_LEVEL_WARNINGS = {
    Level.FULL: "it can read and change files anywhere, reach any host and destroy uncommitted work, without asking",
    Level.NO_LIMITS: (
        "it can delete any of your files, pay, post, send messages and leave the sandbox, without asking; "
        "only keys and passwords still ask"
    ),
}


def at_terminal() -> bool:
    return os.isatty(0) and os.isatty(2)


def agrees(question: str) -> bool:
    """Ask the person at the terminal. What was typed before the question does not answer it."""
    import termios

    termios.tcflush(0, termios.TCIFLUSH)
    print(f"{question} Type yes to go on: ", end="", file=sys.stderr, flush=True)
    return os.read(0, 4096).strip().lower() in (b"yes", b"y")


def unconfirmed(autonomy: Autonomy, ruleset: Ruleset) -> list[tuple[str, str]]:
    """The subject and the text of each warning that this session needs and has not had."""
    return [(subject, text) for subject, text in _warnings(autonomy, ruleset) if not consent.is_given(subject)]


def confirm(autonomy: Autonomy, ruleset: Ruleset) -> None:
    for subject, text in unconfirmed(autonomy, ruleset):
        if not at_terminal():
            raise StoplineError(
                f"{text}\nThis must be confirmed once at a terminal, which a script can't do. "
                "Run the same command in a terminal, or use --profile ci for automation."
            )
        print(f"stopline: WARNING: {printable(text)}", file=sys.stderr)
        if not agrees("Your answer is remembered."):
            raise StoplineError("the warning was not confirmed, so nothing was started")
        consent.give(subject)


def _warnings(autonomy: Autonomy, ruleset: Ruleset) -> Iterator[tuple[str, str]]:
    agent, level = autonomy.agent or "An agent", autonomy.level
    if level in _LEVEL_WARNINGS:
        yield f"level {level} for {agent}", f"{agent} would run at level {level}: {_LEVEL_WARNINGS[level]}."
    if switches_apply(autonomy) and autonomy.trust_my_channel_messages:
        yield (
            "switch trust_my_channel_messages",
            "trust_my_channel_messages is on: whoever can write from your account acts as you at this computer.",
        )
    if switches_apply(autonomy) and autonomy.approve_setup_requests:
        yield (
            "switch approve_setup_requests",
            "approve_setup_requests is on: an agent can install skills, set up routines and trust folders unasked.",
        )
    if level.autonomy >= Level.AUTO.autonomy and (rule := next(filter(_gives_display, ruleset.rules), None)):
        yield (
            f"display for {agent}",
            f"{agent} would get your display, by the rule {rule}: it can see your screen and type into any window, "
            "which takes it outside the sandbox.",
        )


def _gives_display(rule: Rule) -> bool:
    return rule.action == "socket" and rule.verdict == "allow" and bool(re.search(_DISPLAY_SOCKET, rule.pattern or ""))
