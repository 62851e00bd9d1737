"""The C library tries nscd's socket twice whenever it looks up a user, as `ls -l`, tar and bash do.

Most machines have no nscd. Saying so here spares a worker loading all the code for the network.
"""

import errno
import os
import socket
import struct

from ..kernel import memory
from .worker_state import WorkerState

_NSCD = b"/var/run/nscd/socket"
_ADDRESS = struct.pack("H", socket.AF_UNIX) + _NSCD + b"\0"
_SOCKADDR_UN_BYTES = 110


def connect(worker: WorkerState, call: int, thread: int, number: int, address: int, length: int, _: int) -> bool:
    if length != _SOCKADDR_UN_BYTES or memory.read(thread, address, len(_ADDRESS)) != _ADDRESS or os.path.exists(_NSCD):
        return False
    worker.listener.fail(call, errno.ENOENT)
    return True
