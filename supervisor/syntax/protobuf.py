"""The fields of a gRPC message, by their numbers. Every function raises ValueError for one that is malformed."""

import struct
from collections.abc import Iterator

Fields = dict[int, list[bytes]]
_FRAME = struct.Struct("!?I")  # whether it is compressed, and its length
_VARINT, _SIZED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}


def unframed(content: bytes) -> bytes:
    if content[: _FRAME.size] != _FRAME.pack(False, max(len(content) - _FRAME.size, 0)):
        raise ValueError("it is not one uncompressed gRPC message")
    return content[_FRAME.size :]


def framed(message: bytes) -> bytes:
    return _FRAME.pack(False, len(message)) + message


def fields(message: bytes) -> Fields:
    found: Fields = {}
    for number, value in _each_field(message):
        found.setdefault(number, []).append(value)
    return found


def text(found: Fields, number: int) -> str:
    """Of several, the last counts."""
    return found.get(number, [b""])[-1].decode()


def text_map(found: Fields, number: int) -> dict[str, str]:
    return {text(entry, 1): text(entry, 2) for entry in map(fields, found.get(number, ()))}


def text_field(number: int, value: str) -> bytes:
    return _varint(number << 3 | _SIZED) + _varint(len(content := value.encode())) + content


def _each_field(message: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(message):
        key, at = _read_varint(message, at)
        if key & 7 == _VARINT:
            size = _read_varint(message, at)[1] - at
        elif key & 7 == _SIZED:
            size, at = _read_varint(message, at)
        else:
            size = _FIXED_BYTES.get(key & 7, len(message))
        if at + size > len(message):
            raise ValueError("a field of its message is cut short, or of no known type")
        yield key >> 3, message[at : (at := at + size)]


def _read_varint(message: bytes, start: int) -> tuple[int, int]:
    number = 0
    for count, byte in enumerate(message[start : start + 10]):
        number |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return number, start + count + 1
    raise ValueError("a number in its message is cut short")


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
