"""Opening a web page for the session, in the person's own browser."""

import contextlib
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping
from urllib.parse import urlsplit

from ..base.errors import StoplineError
from ..base.folders import path_outside
from ..policy.model import BROWSER, Kind, Request
from ..policy.policy import Policy
from ..syntax.endpoint import USUAL_PORTS

_FAILS_WITHIN_SECONDS = 1  # An opener that starts the browser itself may last as long as that does.


def page_request(policy: Policy, url: str, login_pages: tuple[str, ...]) -> Request:
    """The browser has the person's logins, so a rule that allows the host does not answer this."""
    parts = urlsplit(url)
    if re.split(r"[?#]", url)[0] in login_pages:
        return Request(Kind.FREE, "open", url, "it is the engine's own login page", traits=frozenset({BROWSER}))
    if not parts.hostname or "@" in parts.netloc or "\\" in parts.netloc:
        raise StoplineError("browsers disagree on which host that address names")
    host = policy.hosts.request(parts.hostname, parts.port or USUAL_PORTS[parts.scheme])
    return Request(
        Kind.NETWORK,
        "open",
        url,
        "it opens in your own browser, outside the sandbox",
        parts.netloc.lower(),
        tightening=host.rules_saying("ask", "deny"),
        traits=frozenset({BROWSER}),
    )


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
