"""Socket addresses as the kernel lays them out, who is listening where, and the options that shut others out."""

import contextlib
import ctypes
import errno
import os
import socket
import struct
import sys
from ipaddress import IPv4Address, IPv6Address
from typing import Any

from .libc import checked, fail, libc

_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST = 4, 20, 1
_LOOPBACK_INDEX = 1
_ANY_STATE = _NO_COOKIE = 0xFFFFFFFF
_INODE_OFFSET = 84
_TCP_CLOSE = 7
_MAX_UNIX_ADDRESS_BYTES = 110
MAX_ADDRESS_BYTES = 128
INTERNET = (socket.AF_INET, socket.AF_INET6)

_SO_ATTACH_FILTER, _SO_DETACH_FILTER = 26, 27
_SKF_NET_OFF = -0x100000 & 0xFFFFFFFF
_LOAD_WORD, _LOAD_BYTE, _JUMP_IF_EQUAL, _JUMP_IF_SET, _RETURN = 0x20, 0x30, 0x15, 0x45, 0x06
# Classic BPF: code, steps to skip if true, steps to skip if false, operand.
_ONLY_TO_LOOPBACK = (
    (_LOAD_BYTE, 0, 0, _SKF_NET_OFF),
    (_JUMP_IF_SET, 2, 0, 0x20),  # the bit that tells version 6 from 4
    (_LOAD_BYTE, 0, 0, _SKF_NET_OFF + 16),
    (_JUMP_IF_EQUAL, 2, 3, 127),
    (_LOAD_WORD, 0, 0, _SKF_NET_OFF + 24),
    (_JUMP_IF_EQUAL, 0, 1, 0),
    (_RETURN, 0, 0, 0xFFFFFFFF),
    (_RETURN, 0, 0, 0),
)


def family_of(raw: bytes) -> int:
    return int.from_bytes(raw[:2], sys.byteorder) if len(raw) >= 2 else fail(errno.EINVAL)


def parse_address(raw: bytes, family: int) -> Any:
    """The address as the socket module takes it. The broker passes this on, never the caller's own bytes."""
    given = family_of(raw)
    if given == family == socket.AF_UNIX and len(raw) <= _MAX_UNIX_ADDRESS_BYTES:
        return raw[2:] if raw[2:3] == b"\0" else raw[2:].partition(b"\0")[0]
    if given == family == socket.AF_NETLINK and len(raw) >= 12:
        return struct.unpack_from("II", raw, 4)
    port = int.from_bytes(raw[2:4], "big")
    if given == socket.AF_INET and family in INTERNET and len(raw) >= 16:
        return for_family(family, socket.inet_ntop(socket.AF_INET, raw[4:8]), port)
    if given == family == socket.AF_INET6 and len(raw) >= 24:
        scope = int.from_bytes(raw[24:28], sys.byteorder) if len(raw) >= 28 else 0
        return socket.inet_ntop(family, raw[8:24]), port, 0, scope
    return fail(errno.EINVAL if given == family or family == socket.AF_UNIX else errno.EAFNOSUPPORT)


def for_family(family: int, host: str, port: int) -> tuple[Any, ...]:
    return (host, port) if family == socket.AF_INET else (host if ":" in host else f"::ffff:{host}", port, 0, 0)


def pack_address(family: int, host: str, port: int) -> bytes:
    head, packed = struct.pack("H", family) + port.to_bytes(2), socket.inet_pton(family, for_family(family, host, 0)[0])
    return head + packed + bytes(8) if family == socket.AF_INET else head + bytes(4) + packed + bytes(4)


def is_in_use(held: socket.socket) -> bool:
    """Whether it is a TCP socket that is connected, or on its way there."""
    is_tcp = held.family in INTERNET and held.proto == socket.IPPROTO_TCP
    return is_tcp and held.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 1)[0] != _TCP_CLOSE


def disconnect(descriptor: int) -> None:
    checked(libc.connect(descriptor, bytes(16), 16))


def bind_unix(held: socket.socket, path: bytes) -> None:
    """The socket module's bind refuses a path of the greatest length."""
    checked(libc.bind(held.fileno(), struct.pack("H", socket.AF_UNIX) + path, 2 + len(path)))


def send_timeout(held: socket.socket) -> float:
    seconds, microseconds = struct.unpack("qq", held.getsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, 16))
    return float(seconds + microseconds / 1e6)


def bind_to_loopback(held: socket.socket) -> None:
    """It takes no privilege to set this, and it takes one to undo it."""
    if held.getsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16).rstrip(b"\0") != b"lo":
        held.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")


def accept_only_local_datagrams(held: socket.socket) -> None:
    """A filter, because a UDP socket may turn out to be a client, and one that is bound to loopback could not send."""
    program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in _ONLY_TO_LOOPBACK))
    header = struct.pack("HP", len(_ONLY_TO_LOOPBACK), ctypes.addressof(program))
    held.setsockopt(socket.SOL_SOCKET, _SO_ATTACH_FILTER, header)


def accept_any_datagram(held: socket.socket) -> None:
    with contextlib.suppress(FileNotFoundError):  # It had no filter.
        held.setsockopt(socket.SOL_SOCKET, _SO_DETACH_FILTER, 0)


def _family_for(address: IPv4Address | IPv6Address) -> int:
    return socket.AF_INET if address.version == 4 else socket.AF_INET6


def is_this_machine(address: IPv4Address | IPv6Address, scope: int = 0) -> bool:
    """The kernel picks the destination as the source only for a local route. Connecting UDP sends nothing."""
    if address.is_loopback:
        return True
    family = _family_for(address)
    with socket.socket(family, socket.SOCK_DGRAM) as probe:
        if probe.connect_ex((str(address), 9) if address.version == 4 else (str(address), 9, 0, scope)):
            return False
        return socket.inet_pton(family, probe.getsockname()[0].partition("%")[0]) == address.packed


def refuses(address: IPv4Address | IPv6Address, port: int, seconds: float) -> bool:
    with socket.socket(_family_for(address)) as probe:
        probe.settimeout(seconds)
        return probe.connect_ex((str(address), port)) in (errno.ECONNREFUSED, errno.EADDRNOTAVAIL, errno.ENETUNREACH)


def abstract_inodes(kind: int, name: bytes) -> list[int]:
    """The sockets of this type that bear an abstract name: the one that was bound, and those that it accepted."""
    ending, inodes = b" " + name.replace(b"\0", b"@") + b"\n", []
    with open("/proc/net/unix", "rb") as file:
        table = file.read()
    for before in table.split(ending)[:-1]:
        fields = before[before.rfind(b"\n") + 1 :].split()
        if len(fields) == 7 and fields[4] == b"%04X" % kind and fields[6].isdigit():
            inodes.append(int(fields[6]))
    return inodes


def receiver_inode(kind: int, packed: bytes, port: int) -> int | None:
    """The socket that would get a packet for this local address.

    This is the kernel's own lookup, in one exchange. pyroute2 and psutil can only list every socket, which takes
    longer than a connection may.
    """
    family = socket.AF_INET if len(packed) == 4 else socket.AF_INET6
    if kind == socket.SOCK_STREAM:
        protocol, ends = socket.IPPROTO_TCP, struct.pack("!HH16s16s", port, 0, packed, packed)
    else:
        protocol, ends = socket.IPPROTO_UDP, struct.pack("!HH16s16s", 0, port, packed, packed)
    body = struct.pack("BBxxI36sIII", family, protocol, _ANY_STATE, ends, _LOOPBACK_INDEX, _NO_COOKIE, _NO_COOKIE)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as diagnostics:
        diagnostics.send(struct.pack("IHHII", 16 + len(body), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, 0, 0) + body)
        reply = diagnostics.recv(8192)
    is_found = struct.unpack_from("H", reply, 4)[0] == _SOCK_DIAG_BY_FAMILY
    return int(struct.unpack_from("I", reply, _INODE_OFFSET)[0]) if is_found else None


def inode_of(held: socket.socket) -> int:
    return os.fstat(held.fileno()).st_ino
