"""Reading git's settings files as git does."""

import re
from typing import NamedTuple

_SPACE = r"[ \t\r]"
_ITEM = (
    rf"[ \t\r\n]+|[#;][^\n]*"
    rf'|\[(?P<section>[A-Za-z0-9.-]+)(?:{_SPACE}+"(?P<subsection>(?:[^"\\\n]|\\[^\n])*+)")?\]'
    rf"|(?P<name>[A-Za-z][A-Za-z0-9-]*)[ \t]*"
    rf'(?:=(?P<value>(?:[^"\\\n#;]|\\.|"(?:[^"\\\n]|\\.)*+")*+)(?:[#;][^\n]*)?)?(?=\n|\Z)'
)


class GitSetting(NamedTuple):
    key: str  # section.subsection.name, with the section and the name in lower case
    value: str
    span: tuple[int, int]


def entries(text: str) -> list[GitSetting]:
    """Raises ValueError on anything that git might read otherwise."""
    item, found, section = re.compile(_ITEM, re.DOTALL), [], ""
    position = int(text.startswith("\ufeff"))
    if "\0" in text:
        raise ValueError("a NUL byte")
    while position < len(text):
        match = item.match(text, position)
        if match is None:
            raise ValueError(f"bad syntax at offset {position}")
        position = match.end()
        if match["section"]:
            subsection = match["subsection"]
            section = match["section"].lower() + (
                "" if subsection is None else "." + re.sub(r"\\(.)", r"\1", subsection)
            )
        elif match["name"]:
            value = re.sub(r'\\(.)|"', _unescape, match["value"] or "", flags=re.DOTALL).strip()
            found.append(GitSetting(f"{section}.{match['name'].lower()}", value, match.span()))
    return found


def is_helper(key: str) -> bool:
    return key.startswith("credential.") and key.endswith(".helper")


def _unescape(match: re.Match[str]) -> str:
    return {None: "", "\n": "", "n": "\n", "t": "\t", "b": "\b"}.get(match[1], match[1])
