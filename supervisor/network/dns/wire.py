"""The little of a DNS message (RFC 1035, 6891) that the stub reads and writes: a question, and an answer's addresses.

dnspython would add 30 ms to the first lookup of every session. The tests check this module against it.
"""

import contextlib
import socket
import struct
from typing import NamedTuple

NOERROR, SERVFAIL, NXDOMAIN, REFUSED = 0, 2, 3, 5
TRUNCATED = 0x200
_IS_REPLY, _OPCODE, _RECURSION_DESIRED, _RECURSION_AVAILABLE, _CODE = 0x8000, 0x7800, 0x100, 0x80, 0xF
_A, _AAAA, _OPT, _IN = 1, 28, 41, 1
_FAMILIES = {(_A, 4): socket.AF_INET, (_AAAA, 16): socket.AF_INET6}  # by a record's type and length
_LOOPBACK = {_A: socket.inet_aton("127.0.0.1"), _AAAA: socket.inet_pton(socket.AF_INET6, "::1")}
_DNSSEC_OK = 0x8000
_MAX_LABEL, _MAX_NAME, _POINTER = 63, 255, 0xC0
_LARGEST_UDP_REPLY = 1232
_LOOPBACK_SECONDS = 60
_HEADER = struct.Struct("!6H")  # id, flags, and how many questions, answers, authorities and extras follow
_QUESTION = struct.Struct("!HH")  # after its name: type and class
_RECORD = struct.Struct("!HHIH")  # after its name: type, class, lifetime and length


class Query(NamedTuple):
    id: int
    name: str  # in lower case. A byte that is a dot, or can't be shown, is a backslash and its number
    spelled: bytes  # the name as it came
    type: int
    edns: bytes  # our own OPT record, if it had one

    def rebuilt(self) -> bytes:
        """Only the question leaves: any other record or option could carry what nobody judged."""
        return self._message(_RECURSION_DESIRED)

    def reply(self, code_and_flags: int, address: bytes = b"") -> bytes:
        answer = address and self.spelled + _RECORD.pack(self.type, _IN, _LOOPBACK_SECONDS, len(address)) + address
        return self._message(_IS_REPLY | _RECURSION_DESIRED | _RECURSION_AVAILABLE | code_and_flags, answer)

    def loopback_reply(self) -> bytes:
        return self.reply(NOERROR, _LOOPBACK.get(self.type, b""))

    def _message(self, flags: int, answer: bytes = b"") -> bytes:
        header = _HEADER.pack(self.id, flags, 1, bool(answer), 0, bool(self.edns))
        return header + self.spelled + _QUESTION.pack(self.type, _IN) + answer + self.edns


def parse_query(wire: bytes) -> Query:
    try:
        number, flags, questions, *_ = _HEADER.unpack_from(wire)
        labels, end = _name_at(wire, _HEADER.size)
        kind, _ = _QUESTION.unpack_from(wire, end)
    except (struct.error, IndexError):
        raise ValueError("not a DNS message") from None
    spelled = wire[_HEADER.size : end]
    is_whole = len(spelled) == sum(len(label) + 1 for label in labels) + 1 <= _MAX_NAME
    if questions != 1 or flags & (_IS_REPLY | _OPCODE) or not is_whole:
        raise ValueError("not a query")
    name = ".".join("".join(map(_shown, label.lower())) for label in labels)
    return Query(number, name, spelled, kind, _own_edns(wire[end + _QUESTION.size :]))


def _shown(byte: int) -> str:
    return chr(byte) if 0x20 < byte < 0x7F and byte not in b".\\" else f"\\{byte:03d}"


def _own_edns(rest: bytes) -> bytes:
    if len(rest) <= _RECORD.size or rest[0]:
        return b""
    kind, payload, flags, _ = _RECORD.unpack_from(rest, 1)
    return b"\0" + _RECORD.pack(_OPT, min(payload, _LARGEST_UDP_REPLY), flags & _DNSSEC_OK, 0) if kind == _OPT else b""


def _name_at(wire: bytes, at: int) -> tuple[list[bytes], int]:
    """Its labels up to any pointer, which is never followed, and where it ends."""
    labels = []
    while 0 < (length := wire[at]) <= _MAX_LABEL:
        labels.append(wire[at + 1 : at + 1 + length])
        at += 1 + length
    if 0 < length < _POINTER:
        raise IndexError("no such kind of label")
    return labels, at + (2 if length else 1)


def addresses_in(reply: bytes) -> list[str]:
    """Those in its answers, as far as it makes sense."""
    found = []
    with contextlib.suppress(struct.error, IndexError, ValueError):
        _, _, questions, answers, _, _ = _HEADER.unpack_from(reply)
        at = _HEADER.size
        for _ in range(questions):
            at = _name_at(reply, at)[1] + _QUESTION.size
        for _ in range(answers):
            kind, _, _, length = _RECORD.unpack_from(reply, at := _name_at(reply, at)[1])
            at += _RECORD.size + length
            if family := _FAMILIES.get((kind, length)):
                found.append(socket.inet_ntop(family, reply[at - length : at]))
    return found


def flags_of(reply: bytes) -> int:
    """One that is too short to have any counts as a failure."""
    return int.from_bytes(reply[2:4]) if len(reply) >= _HEADER.size else SERVFAIL


def is_an_answer(reply: bytes) -> bool:
    """If it is not, another server may do better."""
    return flags_of(reply) & _CODE not in (SERVFAIL, REFUSED)
