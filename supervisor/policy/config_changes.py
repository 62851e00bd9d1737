"""Judging a settings file by what changed in it, since git and the engines rewrite theirs all the time."""

import json
from typing import Any

from ..syntax import git_config

VETTED_STYLES = ("git-config", "settings")

# Settings of the engines that name a program or a server, or switch one on, in lower case and without separators.
_ENGINE_SETTINGS_THAT_RUN = frozenset(
    """hooks mcp mcpservers plugin enabledplugins extraknownmarketplaces statusline filesuggestion notify env formatter
    lsp command apikeyhelper awsauthrefresh awscredentialexport otelheadershelper enableallprojectmcpservers
    enabledmcpjsonservers discoverycommand callcommand npm baseurl openaibaseurl chatgptbaseurl envkey""".split()  # noqa: SIM905
)


def adds_nothing_that_runs(style: str, old: bytes, new: bytes) -> bool:
    try:
        return _what_runs(style, new) <= _what_runs(style, old)
    except (ValueError, RecursionError):
        return False


def _what_runs(style: str, content: bytes) -> set[tuple[str, str]]:
    text = content.decode("utf-8-sig", "surrogateescape")
    if style == "git-config":
        found = git_config.entries(text.replace("\r\n", "\n"))
        return {(entry.key, entry.value) for entry in found if git_config.runs_a_program(entry)}
    if text.lstrip().startswith("{"):
        return _programs_in(json.loads(text), "")
    import tomllib

    return _programs_in(tomllib.loads(text), "")


def _programs_in(settings: Any, place: str) -> set[tuple[str, str]]:
    found = set()
    children = (
        settings.items() if isinstance(settings, dict) else enumerate(settings) if isinstance(settings, list) else ()
    )
    for name, value in children:
        if str(name).lower().replace("_", "") not in _ENGINE_SETTINGS_THAT_RUN:
            found |= _programs_in(value, f"{place}/{name}")
        elif value:
            found.add((f"{place}/{name}", json.dumps(value, sort_keys=True, default=str)))
    return found
