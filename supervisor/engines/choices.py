"""What the user has told the engine, in its settings files and by its flags, as lines of `dotted.key=value`."""

import contextlib
import itertools
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..base.text import text_of
from .presets import Preset, filled

_COMMENT_OR_LAST_COMMA = r'("(?:[^"\\]|\\.)*+")|//[^\n]*+|/\*.*?\*/|,(?=\s*+[\]}])'

_Choice = tuple[str, str, bool]  # the key, the value, and whether it is one of several


class Choices:
    """A project's files can add to what restricts the engine, but take nothing away and open nothing up."""

    def __init__(self, preset: Preset, arguments: Sequence[str], known: Mapping[str, str], cwd: str) -> None:
        flagged = list(_of_flags(filled(preset.choice_flags, known), arguments, cwd))
        values = {**known, **{key: value for key, value, _ in flagged}}

        def of_files(files: Sequence[str]) -> list[_Choice]:
            paths = [os.path.join(cwd, os.path.expanduser(path)) for path in filled(files, values)]
            return [choice for path in paths for choice in _flattened(parsed_settings(text_of(path), path))]

        own = of_files(preset.choice_files)
        self.users_own = _lines([*own, *flagged])
        self._readings = (self.users_own, _lines([*own, *of_files(preset.project_files), *flagged]))

    def hold(self, wanted: Sequence[str], unwanted: Sequence[str] = ()) -> bool:
        return any(
            all(found(each, lines) for each in wanted) and not any(found(each, lines) for each in unwanted)
            for lines in self._readings
        )

    def values(self, pattern: str) -> list[str]:
        return list(dict.fromkeys(value for lines in self._readings for value in found(pattern, lines)))


def found(pattern: str, lines: Sequence[str]) -> list[str]:
    """The pattern's group, or else the whole, of each line that it matches."""
    return [match[match.re.groups and 1] for line in lines if (match := re.fullmatch(pattern, line))]


def _lines(choices: Sequence[_Choice]) -> list[str]:
    """A later value takes the place of an earlier one, and lists add up."""
    return list({(key, is_item and value): f"{key}={value}" for key, value, is_item in choices}.values())


def parsed_settings(text: str, name: str) -> Any:
    """A file that can't be read sets nothing, for the engine as for us."""
    with contextlib.suppress(ValueError, RecursionError):
        if text and name.endswith(".toml"):
            import tomllib

            return tomllib.loads(text)
        return json.loads(re.sub(_COMMENT_OR_LAST_COMMA, lambda match: match[1] or "", text, flags=re.DOTALL))
    return {}


def _flattened(value: Any, key: str = "", is_item: bool = False) -> Iterator[_Choice]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flattened(inner, f"{key}.{name}" if key else name, is_item)
    elif isinstance(value, list):
        for inner in value:
            yield from _flattened(inner, key, True)
    else:
        yield key, str(value).lower() if isinstance(value, bool) else str(value), is_item


def before_operands(arguments: Sequence[str]) -> list[str]:
    return list(itertools.takewhile("--".__ne__, arguments))


def _of_flags(meanings: Mapping[str, str], arguments: Sequence[str], cwd: str) -> Iterator[_Choice]:
    words = before_operands(arguments)
    while words:
        word = words.pop(0)
        flag, attached = word.partition("=")[::2] if word.startswith("--") else (word[:2], word[2:].removeprefix("="))
        if not (meaning := meanings.get(flag)):
            continue
        key, is_fixed, value = meaning.partition("=")
        if key and is_fixed:
            yield key.removesuffix("..."), value, key.endswith("...")
            continue
        given = [attached] if attached else []
        while words and not words[0].startswith("-") and (not given or (meaning.endswith("+") and not attached)):
            given.append(words.pop(0))
        for value in given:
            yield from _of_value(meaning, value, cwd)


def _of_value(meaning: str, value: str, cwd: str) -> Iterator[_Choice]:
    if meaning == "=":
        key, _, bare = value.partition("=")
        yield from list(_flattened(parsed_settings(value, ".toml"))) or [(key.strip(), bare.strip(), False)]
    elif meaning == "{}":
        yield from _flattened(parsed_settings(value if "{" in value else text_of(os.path.join(cwd, value)), ".json"))
    else:
        key = meaning.rstrip(".,+")
        yield from ((key, each, key != meaning) for each in (value.split(",") if "," in meaning else [value]))
