"""Threads that do not keep the process alive."""

import threading
from collections.abc import Callable


def in_thread(target: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=arguments, daemon=True)
    thread.start()
    return thread
