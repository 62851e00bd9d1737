"""A Redis command, judged by the rules for the same words given to redis-cli."""

import os
from collections.abc import Sequence

from ..invocation import Invocation
from ..matching import match_rules
from ..model import EMPTY_WORKSPACE, Finding
from ..rules import entries_for

_CLIENT = "redis-cli"
_MAX_SHOWN = 200


def watched_commands() -> set[bytes]:
    """No rule is about a command that starts with another word."""
    patterns = [pattern for entry in entries_for(_CLIENT) for rule in entry.rules for pattern in rule.patterns]
    return {name.encode() for pattern in patterns for name in pattern.split()[0].split("|")}


def findings_of_command(words: Sequence[bytes]) -> list[Finding]:
    texts = list(map(os.fsdecode, words))
    call = Invocation([_CLIENT, "--", *texts], "/", {}, EMPTY_WORKSPACE)
    return [
        finding._replace(target="the keys", loss=(" ".join(texts)[:_MAX_SHOWN],))
        for entry in entries_for(_CLIENT)
        for finding in match_rules(call, entry)
    ]
