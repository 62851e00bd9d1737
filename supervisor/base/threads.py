"""Threads that do not keep the process alive, and what they make on need."""

import contextlib
import socket
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


def in_thread(target: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=arguments, daemon=True)
    thread.start()
    return thread


def accept_each(listener: socket.socket, serve: Callable[[socket.socket], object]) -> None:
    """Each in a thread of its own, until the listener is shut down."""
    with contextlib.suppress(OSError), listener:
        while True:
            in_thread(serve, listener.accept()[0])


class Lazy(Generic[T]):
    """What `make` gives. The first thread that needs it makes it, and the others wait for that."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make, self._making = make, threading.Lock()
        self.made: T | None = None

    def __call__(self) -> T:
        with self._making:
            if self.made is None:
                self.made = self._make()
            return self.made
