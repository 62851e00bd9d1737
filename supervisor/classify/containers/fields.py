"""Reading a JSON body as the engine would, and telling which of its fields give special rights.

Go matches a field's name in any letter case, lets the later of two values win, and merges two objects. The engine gets
the body as it is written here afresh, so it can't read anything that was not judged.
"""

import functools
import json
import re
import zlib
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ...base import data_cache

MAX_BODY_BYTES = 4 << 20
_MAX_VALUE_SHOWN = 200
Json = dict[str, Any]
T = TypeVar("T", str, list[Any], Json)
known = data_cache.on_demand("containers.yaml")


class Malformed(Exception):
    """The request can't be judged."""


def parsed(content: bytes) -> Json:
    try:
        body = json.loads(content.decode().strip() or "null", object_pairs_hook=_merged)
    except (ValueError, RecursionError) as error:
        raise Malformed(f"its body is not JSON ({error})") from error
    written(body)
    return typed(body, dict, "its body")


def written(body: Any) -> bytes:
    """Go would read half a surrogate pair as another character, and so another path than was judged."""
    try:
        return json.dumps(body, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError) as error:
        raise Malformed(f"it holds text or a number that JSON can't carry ({error})") from error


def typed(value: Any, kind: type[T], name: str) -> T:
    """null is the empty value of each type."""
    if value is not None and not isinstance(value, kind):
        raise Malformed(f"{name} must be {'text' if kind is str else 'a list' if kind is list else 'an object'}")
    return value or kind()


def texts(value: Any, name: str) -> list[str]:
    return [typed(each, str, f"each of {name}") for each in typed(value, list, name)]


def folded(given: Any, names: Iterable[str], what: str) -> Json:
    """With those of its keys that are among `names` spelled as there."""
    spellings = {name.casefold(): name for name in names}
    return _merged((spellings.get(key.casefold(), key), value) for key, value in typed(given, dict, what).items())


def judged(given: Any, shape: str, note: Callable[[str], None], trail: str = "") -> Json:
    """The body to pass on, by an entry of `bodies` in containers.yaml. Each special right is noted in words."""
    harmless, only, special, objects, maps = _shape(shape)
    body = {}
    for name, value in folded(given, (*harmless, *only, *special, *objects, *maps), trail or "its body").items():
        inner = f"{trail}.{name}".lstrip(".")
        if name in objects and isinstance(value, list):
            value = [judged(each, objects[name], note, inner) for each in value]
        elif name in objects:
            value = value and judged(value, objects[name], note, inner)
        elif name in maps:
            value = {key: judged(each, maps[name], note, inner) for key, each in typed(value, dict, inner).items()}
        elif not value and (value is None or name not in known()["special_if_empty"]):
            if name not in harmless:
                continue
        elif name not in harmless and not (name in only and fits(value, only[name])):
            note(right(special.get(name, inner if name in only else f"the unknown field {inner}"), value))
        body[name] = value
    return body


def fits(value: Any, pattern: str) -> bool:
    return all(re.fullmatch(pattern, str(each)) for each in (value if isinstance(value, list | dict) else [value]))


def right(words: str, value: Any) -> str:
    """A yes covers these very words, so they differ whenever the value does."""
    shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if len(shown) > _MAX_VALUE_SHOWN:
        shown = f"{shown[:_MAX_VALUE_SHOWN]}… {zlib.crc32(shown.encode(errors='replace')):08x}"
    return words if value is True else f"{words} ({shown})"


@functools.cache
def _shape(name: str) -> tuple[frozenset[str], Json, Json, Json, Json]:
    part = known()["bodies"][name].get
    harmless = frozenset(part("harmless", "").split())
    return harmless, part("only", {}), part("special", {}), part("objects", {}), part("maps", {})


def _merged(pairs: Iterable[tuple[str, Any]]) -> Json:
    found: Json = {}
    for key, value in pairs:
        if isinstance(value, dict) and isinstance(found.get(key), dict):
            value = _merged([*found[key].items(), *value.items()])
        found[key] = value
    return found
