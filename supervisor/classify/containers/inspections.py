"""What is told of containers, volumes and events, without the secrets of those that are somebody else's."""

import re
from collections.abc import Callable
from typing import Any

from .fields import Json, known

HIDDEN = "[hidden by stopline]"


def without_secrets(told: Any, is_own: Callable[[Json], bool]) -> Any:
    """Any object that `is_own` is left as it is."""
    if isinstance(told, list):
        return [without_secrets(each, is_own) for each in told]
    if not isinstance(told, dict) or is_own(told):
        return told
    hiders, shown = {name: _HIDERS[kind] for kind, names in known()["hidden"].items() for name in names}, {}
    for name, value in told.items():
        if value and name in hiders:
            value = hiders[name](value)
        elif value and name == "LogConfig":
            value = value | {"Config": _map(value.get("Config") or {})}
        elif isinstance(value, list | dict):
            value = without_secrets(value, is_own)
        shown[name] = value
    return shown


def event_without_secrets(event: Json) -> Json:
    """The action of an exec is followed by its command."""
    cut = {
        name: re.sub(r"(?s)^(exec_\w+): .*", rf"\1: {HIDDEN}", event[name]) for name in {"status", "Action"} & {*event}
    }
    return {**without_secrets(event, lambda _: False), **cut}


def processes_without_secrets(top: Json) -> Json:
    return top | {"Processes": [[*row[:-1], _command(row[-1])] for row in top.get("Processes") or ()]}


def _command(command: str | list[str]) -> str | list[str]:
    """Only the program stays. A line for a shell may start with a variable."""
    words = " ".join([command] if isinstance(command, str) else command).split()
    shown = [word for word in words[:1] if "=" not in word]
    shown += [HIDDEN] * (shown != words)
    return " ".join(shown) if isinstance(command, str) else shown


def _words(words: str | list[str]) -> str | list[str]:
    return HIDDEN if isinstance(words, str) else [HIDDEN]


def _variables(variables: list[str]) -> list[str]:
    return [f"{each.partition('=')[0]}={HIDDEN}" for each in variables]


def _map(named: Json) -> Json:
    harmless = re.compile(known()["harmless_labels"], re.VERBOSE)
    return {name: value if harmless.fullmatch(name) else HIDDEN for name, value in named.items()}


_HIDERS: dict[str, Callable[[Any], Any]] = {
    "commands": _command,
    "words": _words,
    "variables": _variables,
    "maps": _map,
}
