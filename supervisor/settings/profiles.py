"""Profiles: Markdown files with a YAML header, shipped or the user's own."""

import contextlib
import os
import re

from ..base import folders
from ..base.errors import StoplineError
from ..base.text import quoted
from .config import LEVELS, MODES, read_phrases
from .model import Limits, Profile
from .permission import read_permission
from .yaml_tree import Node, decode, look_up, parse, read_source, unknown

DEFAULT = "default"
NAME_PATTERN = r"\w[\w .-]{0,63}"
HEADER_KEYS = (
    "name",
    "description",
    "level",
    "mode",
    "neverAsk",
    "blockedTopics",
    "alwaysQueueTopics",
    "preferAskWhenUncertain",
    "notes",
    "permission",
    "limits",
)
LIMIT_KEYS = ("wall_time", "processes", "memory", "file_size")

_SECONDS = {
    name: seconds
    for names, seconds in (
        ("s sec second seconds", 1),
        ("m min minute minutes", 60),
        ("h hour hours", 3600),
        ("d day days", 86400),
    )
    for name in names.split()
}
_BYTES = {"b": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix, base in (("b", 1000), ("ib", 1024), ("", 1024))
}


def users_folder() -> str:
    return os.path.join(folders.config_folder(), "policies")


def profile_files() -> dict[str, str]:
    """Each profile's file by its name. The user's own takes the place of a shipped one of the same name."""
    found = {}
    for folder in (folders.shipped("profiles", "policies"), users_folder()):
        for entry in folders.names_in(folder):
            if entry.lower().endswith(".md") and re.fullmatch(NAME_PATTERN, entry[:-3]):
                found[entry[:-3].lower()] = os.path.join(folder, entry)
    return found


def readable_profiles() -> list[Profile]:
    found = []
    for file in profile_files().values():
        with contextlib.suppress(StoplineError):  # A broken profile is reported when it is asked for, or listed.
            found.append(load_profile(file))
    return found


def find_profile(name: str, named_in: str = "--profile") -> Profile:
    """The profile with this file name, or else with this `name` in its header."""
    files = profile_files()
    if file := look_up(name, files):
        return load_profile(file)
    if profile := look_up(name, {profile.title: profile for profile in readable_profiles()}):
        return profile
    raise StoplineError(f"{named_in}: {unknown('profile', name, files)}")


def load_profile(file: str) -> Profile:
    return read_profile(read_source(file) or b"", file)


def read_profile(source: bytes, file: str) -> Profile:
    text = decode(source, file)
    if not text.strip():
        raise StoplineError(f"{file}:1: the profile is empty")
    header, body = _split(text, file)
    fields = parse(header, file).fields("profile setting", HEADER_KEYS)
    absent, usual = Node(None, 0, file), Profile()

    def prose(key: str) -> str:
        node = fields.get(key, absent)
        return "\n".join(item.text() for item in node.items() if item.value != "")

    def truth(key: str, default: bool) -> bool:
        return fields[key].truth() if key in fields else default

    name = os.path.splitext(os.path.basename(file))[0].lower()
    return Profile(
        name=name,
        title=prose("name") or name,
        description=prose("description"),
        level=fields["level"].choice("level", LEVELS) if "level" in fields else usual.level,
        mode=fields["mode"].choice("mode", MODES) if "mode" in fields else usual.mode,
        never_ask=truth("neverAsk", usual.never_ask),
        blocked_topics=read_phrases(fields.get("blockedTopics", absent)),
        always_queue_topics=read_phrases(fields.get("alwaysQueueTopics", absent)),
        prefer_ask_when_uncertain=truth("preferAskWhenUncertain", usual.prefer_ask_when_uncertain),
        instructions="\n\n".join(filter(None, (prose("notes"), body))),
        limits=_limits(fields.get("limits", absent)),
        file=file,
        rules=read_permission(fields.get("permission", absent)),
    )


def _split(text: str, file: str) -> tuple[str, str]:
    """The header, with its lines where they were, and the body."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    has_begun = False
    for number, line in enumerate(lines):
        if line.startswith("---") and not line.rstrip().strip("-"):
            if has_begun:
                _refuse_stray_setting(lines, number + 1, file)
                return "\n".join(lines[:number]), "\n".join(lines[number + 1 :]).strip()
            lines[number], has_begun = "", True
        elif not line.strip():
            lines[number] = ""
        elif not line.lstrip().startswith("#"):
            has_begun = True
    return "\n".join(lines), ""


def _refuse_stray_setting(lines: list[str], start: int, file: str) -> None:
    """A body that opens with `level: ask` would leave the level at its default, and nobody the wiser."""
    number = next((number for number in range(start, len(lines)) if lines[number].strip()), start - 1)
    key, colon, _ = lines[number].partition(":")
    if colon and key in HEADER_KEYS and key not in ("name", "description", "notes"):
        raise StoplineError(f"{file}:{number + 1}: {key!r} is below the --- that ends the header; move it up")


def _limits(node: Node) -> Limits:
    fields = node.fields("limit", LIMIT_KEYS)

    def amount(key: str, units: dict[str, int], example: str) -> float | None:
        if key not in fields:
            return None
        text = fields[key].text(f"an amount such as {example}")
        match = re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]{1,2})?) ?([a-z]*)", text.lower())
        if match and match[2] in units and 1 <= (total := float(match[1]) * units[match[2]]) < 2**62:
            return total
        raise fields[key].error(f"bad {key} {quoted(text)}; write an amount such as {example}")

    counts = (
        amount("processes", {"": 1}, "200"),
        amount("memory", _BYTES, "500MB or 4GiB"),
        amount("file_size", _BYTES, "500MB or 4GiB"),
    )
    return Limits(amount("wall_time", _SECONDS, "90s, 30m or 2h"), *(count and int(count) for count in counts))  # type: ignore[arg-type]
