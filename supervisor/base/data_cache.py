"""Shipped YAML data, parsed once and then read from a cache, because parsing would double the start-up time."""

import contextlib
import functools
import marshal
import os
import sys
import zlib
from collections.abc import Callable
from typing import Any, TypeVar

from . import folders
from .atomic_write import replace_file
from .errors import StoplineError

T = TypeVar("T")


def cached(name: str, source: bytes, build: Callable[[], T]) -> T:
    """What `build` makes of `source`, kept in the state folder, where no session can tamper with it."""
    path = os.path.join(
        folders.state_folder(), "cache", f"{zlib.crc32(name.encode()):08x}.{sys.implementation.cache_tag}"
    )
    with contextlib.suppress(OSError, EOFError, ValueError, TypeError), open(path, "rb") as file:
        built_from, value = marshal.loads(file.read())
        if built_from == source:
            return value  # type: ignore[no-any-return]
    value = build()
    with contextlib.suppress(OSError, StoplineError):  # A cache that can't be written only costs time.
        folders.private_folder("cache")
        replace_file(path, marshal.dumps((source, value)), durable=False)  # type: ignore[arg-type]
    return value


@functools.cache
def load(*parts: str) -> Any:
    """A YAML file under profiles/. Every caller gets the same object, so none may change it."""
    with open(folders.shipped("profiles", *parts), "rb") as file:
        source = file.read()

    def parse() -> Any:
        import yaml

        return yaml.load(source, yaml.CSafeLoader)

    return cached("/".join(parts), source, parse)


def on_demand(*parts: str) -> Callable[[], Any]:
    """For a file that is looked into often. It is loaded by the first call."""
    return functools.partial(load, *parts)
