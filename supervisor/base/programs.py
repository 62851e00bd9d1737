"""Running a program outside the sandbox for what it prints."""

import contextlib
import subprocess
from collections.abc import Callable, Mapping, Sequence


def output_of(
    command: Sequence[str],
    cwd: str,
    environment: Mapping[str, str],
    seconds: float,
    stdin: bytes = b"",
    confine: Callable[[], None] | None = None,
) -> bytes | None:
    """None if it fails, or takes longer. It has no terminal, and its errors are thrown away."""
    with contextlib.suppress(OSError, ValueError, subprocess.SubprocessError):
        return subprocess.check_output(
            command,
            cwd=cwd,
            env=environment,
            input=stdin,
            stderr=subprocess.DEVNULL,
            timeout=seconds,
            start_new_session=True,
            preexec_fn=confine,
        )
    return None
