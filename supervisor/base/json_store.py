"""Small JSON files in the state folder. Each names its format, so that no release misreads another's."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from .atomic_write import replace_file
from .errors import StoplineError

T = TypeVar("T")


def encode(version: int, /, **fields: Any) -> bytes:
    return json.dumps({"format": version, **fields}).encode()


def write(path: str, version: int, /, **fields: Any) -> None:
    replace_file(path, encode(version, **fields))


def read(path: str, version: int, build: Callable[[Any], T], remedy: str = "move it away to start anew") -> T | None:
    """What `build` makes of the fields, or None if there is no such file. A failure of `build` counts as damage."""
    try:
        with open(path, "rb") as file:
            fields = json.load(file)
        if (found := fields.pop("format")) != version:
            raise StoplineError(f"{path} has format {found}, and this Stopline reads {version}; {remedy}")
        return build(fields)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise StoplineError(f"can't read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise StoplineError(f"{path} is damaged ({error}); {remedy}") from error
