"""The warnings that a person must confirm once, at a terminal, before a session may start."""

import re
from collections.abc import Iterator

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

_SWITCH_WARNINGS = {
    "trust_my_channel_messages": "whoever can write from your account acts as you at this computer",
    "approve_setup_requests": "an agent can install skills, set up routines and trust folders unasked",
}


def unconfirmed(autonomy: Autonomy, ruleset: Ruleset) -> list[tuple[str, str]]:
    """The subject and the text of each warning that this session needs and has not had."""
    return [(subject, text) for subject, text in _warnings(autonomy, ruleset) if not consent.is_given(subject)]


def _warnings(autonomy: Autonomy, ruleset: Ruleset) -> Iterator[tuple[str, str]]:
    agent, level = autonomy.agent or "An agent", autonomy.level
    if level in _LEVEL_WARNINGS:
        yield f"level {level} for {agent}", f"{agent} would run at level {level}: {_LEVEL_WARNINGS[level]}."
    for switch, text in _SWITCH_WARNINGS.items():
        if switches_apply(autonomy) and getattr(autonomy, switch):
            yield f"switch {switch}", f"{switch} is on: {text}."
    if level.autonomy >= Level.AUTO.autonomy and (rule := next(filter(_gives_display, ruleset.rules), None)):
        yield (
            f"display for {agent}",
            f"{agent} would get your display, by the rule {rule}: it can see your screen and type into any window, "
            "which takes it outside the sandbox.",
        )


def _gives_display(rule: Rule) -> bool:
    return rule.action == "socket" and rule.verdict == "allow" and bool(re.search(_DISPLAY_SOCKET, rule.pattern or ""))
