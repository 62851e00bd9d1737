"""Changing a file so that no reader, and no crash, ever meets half of it."""

import contextlib
import os

from .errors import StoplineError


def replace_file(path: str, contents: bytes) -> None:
    """A link stays a link, and an existing file keeps its permissions."""
    real = os.path.realpath(path)
    draft = f"{real}.{os.urandom(4).hex()}.new"
    try:
        os.makedirs(os.path.dirname(real), 0o700, exist_ok=True)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            with contextlib.suppress(FileNotFoundError):
                os.fchmod(file.fileno(), os.stat(real).st_mode & 0o777)
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, real)
    except OSError as error:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise StoplineError(f"can't write {path}: {error.strerror}") from error
