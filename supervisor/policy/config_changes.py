"""Judging a settings file by what changed in it, since git and the engines rewrite theirs all the time."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..syntax import git_config, globs

VETTED_STYLES = ("git-config", "settings", "notebook")
_NAME_A_REMOTE = ("url", "remote", "pushdefault")

Harmless = Mapping[str, Sequence[str]]  # the parsed harmless_settings.yaml
Setting = tuple[str, str]  # a key and its value


def doubtful_git_settings(settings: Iterable[Setting], harmless: Harmless) -> list[Setting]:
    return [(key, value) for key, value in settings if not _is_harmless_to_git(key, value, harmless)]


def doubtful_changes(style: str, old: bytes, new: bytes, harmless: Harmless, by_engine: bool = False) -> list[Setting]:
    """Those not known to be harmless. Raises ValueError if either version can't be read."""
    try:
        before, after = _settings(style, old), _settings(style, new)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if style == "git-config":
        return doubtful_git_settings(sorted(after - before), harmless)
    # An engine's setting may be one that holds it back, so taking it away counts too.
    changed = sorted(
        {each for each in after - before if not _is_listed(each, harmless["engines_may_add_to"])} | (before - after)
    )
    if style == "notebook" and by_engine:
        return [each for each in changed if _is_listed(each, harmless["notebook_except"])]
    allowed = [*harmless["engines"], *(harmless["engines_own_notes"] if by_engine else ())]
    switches = {each for each in changed if re.fullmatch(r"true|false|[\d.]+", each[1])}
    return [
        each
        for each in changed
        if not (_is_listed(each, allowed) or (each in switches and _is_listed(each, harmless["engines_switches"])))
    ]


def new_local_remotes(old: bytes, new: bytes) -> list[Setting]:
    """Remotes that git's settings now name by a path. A push to one runs that repository's hooks."""
    added = sorted(_settings("git-config", new) - _settings("git-config", old))
    places = [(key, value.removeprefix("file://")) for key, value in added if key.endswith(_NAME_A_REMOTE)]
    return [(key, place) for key, place in places if ":" not in place.partition("/")[0]]


def _is_listed(setting: Setting, patterns: Sequence[str]) -> bool:
    key, value = setting[0].lower(), setting[1]
    parts = (pattern.partition("=") for pattern in patterns)
    return any(globs.matches(key, name) and (not has_value or value == wanted) for name, has_value, wanted in parts)


def _is_harmless_to_git(key: str, value: str, harmless: Harmless) -> bool:
    if key.startswith("alias."):
        writes_a_file = "--ou" in re.sub(r"[\"'\\]", "", value)  # --output, however it is shortened or quoted
        return value.partition(" ")[0] in harmless["git_aliases"] and not writes_a_file
    names_a_helper = key.endswith(_NAME_A_REMOTE) and re.match(r"[\w+.-]+::", value)
    return not names_a_helper and _is_listed((key, value), harmless["git"])


def _settings(style: str, content: bytes) -> set[Setting]:
    text = content.decode("utf-8-sig", "surrogateescape")
    if style == "git-config":
        return {(entry.key, entry.value) for entry in git_config.entries(text.replace("\r\n", "\n"))}
    if text.lstrip().startswith("{"):
        return set(_flattened(json.loads(text), ""))
    import tomllib

    return set(_flattened(tomllib.loads(text), ""))


def _flattened(value: Any, key: str) -> Iterator[Setting]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flattened(inner, f"{key}.{name}" if key else name)
    elif isinstance(value, list):
        # Order matters in a command's arguments. Adding to the end of a list leaves the rest as it was.
        yield from ((key, json.dumps([at, item], sort_keys=True, default=str)) for at, item in enumerate(value))
    else:
        yield key, json.dumps(value, default=str)
