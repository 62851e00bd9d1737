"""Changing a file so that no reader, and no crash, ever meets half of it."""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import BinaryIO

from .errors import StoplineError


def replace_file(path: str, contents: bytes, durable: bool = True) -> None:
    with replacing(path, durable) as file:
        file.write(contents)


def create_file(path: str, contents: bytes) -> None:
    """Unless there is one: of two that are made at once, the first stands. It raises OSError."""
    with contextlib.suppress(FileExistsError), _drafted(path, os.link, durable=True) as file:
        file.write(contents)


@contextlib.contextmanager
def replacing(path: str, durable: bool = True) -> Iterator[BinaryIO]:
    """A link stays a link, and an existing file keeps its permissions. Only `durable` waits for the disk."""
    real = os.path.realpath(path)
    try:
        os.makedirs(os.path.dirname(real), 0o700, exist_ok=True)
        with _drafted(real, os.replace, durable) as file:
            with contextlib.suppress(FileNotFoundError):
                os.fchmod(file.fileno(), os.stat(real).st_mode & 0o777)
            yield file
    except OSError as error:
        raise StoplineError(f"can't write {path}: {error.strerror}") from error


@contextlib.contextmanager
def _drafted(path: str, put_in_place: Callable[[str, str], None], durable: bool) -> Iterator[BinaryIO]:
    draft = f"{path}.{os.urandom(4).hex()}.new"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
        put_in_place(draft, path)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(draft)
