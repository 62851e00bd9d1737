"""Unix sockets at paths of any length. An address has 107 bytes, and a home folder can use up most of them."""

import contextlib
import os
import socket
from collections.abc import Iterator

from .files import closing, own_link


@contextlib.contextmanager
def address_of(path: str) -> Iterator[str]:
    with closing(os.open(os.path.dirname(path), os.O_PATH | os.O_DIRECTORY)) as folder:
        yield f"{own_link(folder)}/{os.path.basename(path)}"


def listen_at(path: str, cleanup: contextlib.ExitStack) -> socket.socket:
    listener = cleanup.enter_context(socket.socket(socket.AF_UNIX))
    with address_of(path) as address:
        listener.bind(address)
    listener.listen(socket.SOMAXCONN)
    cleanup.callback(listener.shutdown, socket.SHUT_RDWR)  # It wakes the thread that accepts.
    return listener
