"""Unix sockets, which are judged by their real path, or by their abstract name."""

import errno
import os
import socket
import stat

from ...classify import file_acts
from ...kernel import files, sockets
from ...kernel.libc import AT_FDCWD, fail
from ...policy.model import Kind, Request
from ...state.hand_overs import CONTAINERS, Destination
from ...state.shared_memory import Mark
from .. import container_connections, database_connections
from ..call import Call
from ..resolve import name_of, pin_descriptor, pinned, resolve
from ..subjects import Keyring
from . import create_remove


def judged(call: Call, held: socket.socket, name: bytes) -> bytes | Destination:
    """The address to use, once the caller may. A `Destination` is to be reached by way of the relay."""
    if not name:
        fail(errno.EINVAL)
    if to_its_keyring := _keyring_filter(call, name):
        return to_its_keyring
    request, address = _by_name(call, held, name) if name[0] == 0 else _by_path(call, name)
    is_own, is_stream = request.kind is Kind.FREE, held.type == socket.SOCK_STREAM
    is_gated = is_stream and name[0] and container_connections.at_path(call, request, address)
    call.require_to_connect(container_connections.as_gated(request) if is_gated else request)
    if not is_own:
        call.worker.tally(event="connect", target=request.target)
    if is_gated:
        return Destination((address, 0), (request.target,), True, CONTAINERS)
    if is_stream and name[0] and (protocol := database_connections.at_path(call, request.target, address, is_own)):
        return Destination((address, 0), (request.target,), True, protocol, is_own)
    return address


def _keyring_filter(call: Call, name: bytes) -> bytes:
    """An engine that connects to the desktop's bus is led there instead."""
    if not (bus := call.view.engine_of(call.asker).session_bus):
        return b""
    given = os.fsdecode(name)
    if bus != (f"@{given[1:]}" if name[0] == 0 else os.path.realpath(given)) or not call.asker().is_engine:
        return b""
    if name[0] and not os.path.exists(bus):
        fail(errno.ENOENT)
    call.consult_once(Keyring())
    return files.own_link(call.hold(os.open(call.passes[Keyring], os.O_PATH))).encode()


def _by_name(call: Call, held: socket.socket, name: bytes) -> tuple[Request, bytes]:
    # A name is free again once its socket is closed, and each type of socket has names of its own.
    inodes = sockets.abstract_inodes(held.type, name) or fail(errno.ECONNREFUSED)
    is_own = any(call.view.shared.marks.has(Mark.ABSTRACT_SOCKET, (held.type, name, inode)) for inode in inodes)
    return call.view.policy.paths.socket_request("@" + os.fsdecode(name[1:]), is_own), name


def _by_path(call: Call, path: bytes) -> tuple[Request, bytes]:
    entry = pinned(call, resolve(call, AT_FDCWD, os.fsdecode(path), follow=True))
    if not stat.S_ISSOCK(entry.existing().st_mode):
        fail(errno.ECONNREFUSED)
    guard, link = file_acts.labels_of(call, entry).socket, files.own_link(entry.folder)
    if guard and guard.style == "needless":
        fail(errno.ENOENT)
    request = call.view.policy.paths.socket_request(entry.path, call.has_made(entry))
    if request.kind is not Kind.FREE:
        if file_acts.is_unasked_by_engine(call, entry.path):
            call.view.note_quiet_refusal("socket", entry.path, call.asker().program)
            fail(errno.ECONNREFUSED)
        if not os.access(link, os.W_OK, effective_ids=True):
            fail(errno.EACCES)  # Nobody is asked about what the socket's own permissions forbid.
    return request, link.encode()


def note_own(call: Call, held: socket.socket) -> None:
    name = held.getsockname()
    if isinstance(name, bytes):
        call.view.shared.marks.set(Mark.ABSTRACT_SOCKET, (held.type, name, sockets.inode_of(held)))


def bind(call: Call, held: socket.socket, name: bytes) -> int:
    if name[:1] not in (b"", b"\0"):
        return _bind_path(call, held, name)
    held.bind(name)
    note_own(call, held)
    return 0


def _bind_path(call: Call, held: socket.socket, path: bytes) -> int:
    # getsockname must give back the caller's own string, so the kernel walks it again. Nothing may move meanwhile.
    call.lock_names()
    call.need_names_alone()
    try:
        entry, labels = create_remove.vacant(call, AT_FDCWD, os.fsdecode(path))
    except FileExistsError:
        fail(errno.EADDRINUSE)
    os.fchdir(pin_descriptor(call, AT_FDCWD))
    try:
        how = files.open_how(os.O_PATH, 0, files.RESOLVE_NO_MAGICLINKS)
        here = files.try_openat2(AT_FDCWD, os.path.dirname(os.fsdecode(path)) or ".", how)
        if here < 0 or name_of(call.hold(here)) != name_of(entry.folder):  # as /proc/self/cwd would be
            os.fchdir(entry.folder)
            path = os.fsencode(entry.name)
        call.take_umask()
        sockets.bind_unix(held, path)
    finally:
        os.chdir("/")
    return create_remove.note_new(call, entry, labels)
