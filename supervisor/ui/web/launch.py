"""Running the page so that no session can reach it, and no other process's arguments show its token."""

import contextlib
import fcntl
import os
import pathlib
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from ...approval.inbox import watching
from ...base import folders
from ...base.errors import StoplineError
from ..desktop import trusted_program
from .server import PageServer


class Page(NamedTuple):
    server: PageServer
    link: str  # with the token after "#", which a browser sends nowhere
    redirect_file: str  # a private file that leads to the link


@contextlib.contextmanager
def serving(port: int) -> Iterator[Page]:
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(PageServer(port))
        link = f"http://127.0.0.1:{server.port}/#token={server.token}"
        try:
            # The broker refuses sessions the ports that are named here, so the name comes before the first client.
            stack.enter_context(_held_file("ports", str(server.port), ""))
            redirect = f'<!doctype html><meta http-equiv="refresh" content="0;url={link}"><a href="{link}">Stopline</a>'
            redirect_file = stack.enter_context(_held_file("web", f"{server.port}.html", redirect))
            server.server_activate()
        except OSError as error:
            raise StoplineError(f"can't start the page: {error}") from error
        stack.enter_context(watching(server.feed.publish))
        stack.callback(server.server_close)  # While its port is still refused to sessions.
        yield Page(server, link, redirect_file)


def open_browser(page: Page) -> None:
    opener = trusted_program("xdg-open", folders.find_workspace(os.getcwd()) or "")
    if opener and (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        quiet = subprocess.DEVNULL
        command = [opener, pathlib.Path(page.redirect_file).as_uri()]
        subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, cwd="/", start_new_session=True)


@contextlib.contextmanager
def _held_file(folder_name: str, name: str, text: str) -> Iterator[str]:
    """A private file that lasts as long as this process. Those that killed servers left behind are removed."""
    folder = folders.private_folder(folder_name)
    path = os.path.join(folder, name)
    with contextlib.ExitStack() as held:
        with open(os.path.join(folders.state_folder(), "web.lock"), "w") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            for other in os.listdir(folder):
                with contextlib.suppress(BlockingIOError, FileNotFoundError), open(os.path.join(folder, other)) as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    os.unlink(file.name)
            own = held.enter_context(open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w"))
            fcntl.flock(own, fcntl.LOCK_EX)
        held.callback(pathlib.Path(path).unlink, missing_ok=True)
        print(text, end="", file=own, flush=True)
        yield path
