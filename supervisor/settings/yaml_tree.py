"""A YAML or JSON file as a tree whose every value knows its line, so that rules and errors can name it."""

import json
import os
import stat
import zlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from ..base import data_cache, folders
from ..base.errors import StoplineError
from ..base.text import quoted

T = TypeVar("T")

PROJECT_FILE = ".stopline.yaml"
MAX_BYTES = 1 << 20
_TREE_FORMAT = b"1\n"
_CACHE_SLOTS = 64
_TRUTH = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}


def read_source(path: str, may_be_pipe: bool = False) -> bytes | None:
    """A settings file's bytes, or None if there is no such file."""
    try:
        if not (may_be_pipe or stat.S_ISREG(os.stat(path).st_mode)):
            raise StoplineError(f"{path}: not a regular file")
        with open(path, "rb") as file:
            source = file.read(MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        if os.path.islink(path):
            raise StoplineError(f"{path}: a link to {os.readlink(path)}, which does not exist") from None
        return None
    except OSError as error:
        raise StoplineError(f"{path}: {error.strerror}") from error
    if len(source) > MAX_BYTES:
        raise StoplineError(f"{path}: larger than the limit of 1 MiB")
    return source


def decode(source: bytes, file: str) -> str:
    try:
        return source.decode(json.detect_encoding(source))
    except UnicodeDecodeError as error:
        line = source.count(b"\n", 0, error.start) + 1
        raise StoplineError(f"{file}:{line}: not valid text; save the file as UTF-8") from error


def parse(text: str, file: str) -> "Node":
    source = text.encode(errors="surrogatepass")

    def build() -> Any:
        from .yaml_events import compose

        return compose(source, file)

    value, line = data_cache.cached(_cache_name(file), _TREE_FORMAT + source, build)
    return Node(value, line, file)


def _cache_name(file: str) -> str:
    """Files that come and go share a few slots, so that the cache stays small. No two files of one launch share one."""
    name = zlib.crc32(os.fsencode(file))
    if folders.is_within(file, folders.config_folder()) or folders.is_within(file, folders.shipped("profiles")):
        return f"settings/{name}"
    return f"settings/{'project' if file.endswith(PROJECT_FILE) else 'given'}/{name % _CACHE_SLOTS}"


def nearest(word: str, valid: Iterable[str]) -> str | None:
    import difflib

    names = {_fold(name): name for name in valid}
    matches = difflib.get_close_matches(_fold(word)[:80], names, 1)
    return names[matches[0]] if matches else None


def unknown(what: str, word: str, valid: Iterable[str]) -> str:
    """The message for a word that is none of `valid`."""
    names = list(valid)
    guess = nearest(word, names)
    advice = f"did you mean {guess!r}? " if guess else ""
    return f"unknown {what} {quoted(word)}; {advice}(valid: {', '.join(names)})"


def look_up(word: str, table: Mapping[str, T]) -> T | None:
    """Letter case, and the choice of `-`, `_` or nothing between words, make no difference."""
    if word in table:
        return table[word]
    folded = _fold(word)
    return next((value for name, value in table.items() if _fold(name) == folded), None)


def _fold(word: str) -> str:
    return "".join(word.casefold().replace("-", " ").replace("_", " ").split())


class Node(NamedTuple):
    """`value` is None, text, a list of (value, line), or a tuple of such pairs for a map's keys and values."""

    value: Any
    line: int
    file: str

    def error(self, message: str) -> StoplineError:
        return StoplineError(f"{self.file}:{self.line}: {message}")

    def _expected(self, what: str) -> StoplineError:
        shapes: dict[type, str] = {list: "a list", tuple: "a map"}
        found = quoted(self.value) if self.is_text else shapes.get(type(self.value), "nothing")
        return self.error(f"expected {what}, found {found}")

    def _child(self, raw: tuple[Any, int]) -> "Node":
        return Node(*raw, self.file)

    @property
    def is_text(self) -> bool:
        return isinstance(self.value, str)

    def text(self, what: str = "text") -> str:
        if not self.is_text or not self.value.strip():
            raise self._expected(what)
        return str(self.value).strip()

    def choice(self, what: str, table: Mapping[str, T]) -> T:
        word = self.text(f"a {what} ({', '.join(table)})")
        found = look_up(word, table)
        if found is None:
            raise self.error(unknown(what, word, table))
        return found

    def truth(self) -> bool:
        return self.choice("yes-or-no value", _TRUTH)

    def items(self) -> list["Node"]:
        """A list's items. A lone text counts as a list of one."""
        if self.is_text:
            return [self]
        if isinstance(self.value, tuple):
            raise self._expected("a list")
        return [self._child(item) for item in self.value or ()]

    def entries(self, what: str = "a map of `name: value` lines") -> list[tuple["Node", "Node"]]:
        if not isinstance(self.value, tuple | None):
            raise self._expected(what)
        return [(self._child(key), self._child(value)) for key, value in self.value or ()]

    def fields(self, what: str, names: Iterable[str], required: Iterable[str] = ()) -> dict[str, "Node"]:
        """A map whose keys are among `names`, in the file's order and under their usual spelling."""
        table = {name: name for name in names}
        found: dict[str, Node] = {}
        for key, value in self.entries():
            name = key.choice(what, table)
            if name in found:
                raise key.error(f"{name!r} is given twice")
            found[name] = value
        if missing := [name for name in required if name not in found]:
            raise self.error(f"{missing[0]!r} is missing")
        return found
