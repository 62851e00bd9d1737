"""Opening a web page for the session, in the person's own browser."""

import contextlib
import shlex
import shutil
import subprocess
from collections.abc import Mapping

from ..base.errors import StoplineError
from ..base.folders import path_outside

_FAILS_WITHIN_SECONDS = 1  # An opener that starts the browser itself may last as long as that does.


def open_outside(url: str, environment: Mapping[str, str], workspace: str | None) -> None:
    """With the first that works of those in BROWSER, and else xdg-open. PATH in `environment` has no workspace."""
    for entry in (*filter(str.strip, environment.get("BROWSER", "").split(":")), "xdg-open"):
        name, *words = shlex.split(entry)
        program = shutil.which(name, path=environment["PATH"])
        if not (program and path_outside(program, workspace)):
            continue
        words = [word.replace("%s", url) for word in words] if "%s" in entry else [*words, url]
        null = subprocess.DEVNULL
        opener = subprocess.Popen(
            [program, *words], stdin=null, stdout=null, stderr=null, cwd="/", env=environment, start_new_session=True
        )
        with contextlib.suppress(subprocess.TimeoutExpired):
            if opener.wait(_FAILS_WITHIN_SECONDS):
                continue
        return
    raise StoplineError("no browser outside the session could open it")
