"""An engine's way to the desktop's bus. It reaches the engine's own entries in the keyring, and nothing else.

Each message is parsed and written afresh, so the bus reads what was judged.
"""

import contextlib
import io
import socket
import threading
from collections.abc import Callable, Collection, Iterator
from typing import Any

from jeepney import HeaderFields, Message, MessageType, Parser, new_error

from ..base.threads import accept_each, in_thread

_BUS, _KEYRING = "org.freedesktop.DBus", "org.freedesktop.secrets"
_SECRET = "org.freedesktop.Secret"
_MAX_MESSAGE_BYTES, _MAX_LINE_BYTES = 1 << 20, 1024
_ABOUT_NAMES = ("GetNameOwner", "NameHasOwner", "StartServiceByName")
# These show no entry's label, attributes or secret.
_HARMLESS = {
    f"{_SECRET}.Service": ("OpenSession", "ReadAlias", "Unlock"),
    f"{_SECRET}.Session": ("Close",),
    f"{_SECRET}.Prompt": ("Prompt", "Dismiss"),
}


class KeyringFilter:
    """`services` are the values of the `service` attribute that make an entry the engine's own."""

    def __init__(self, bus: str, services: Collection[str], on_refusal: Callable[[str], None]) -> None:
        self._bus = "\0" + bus[1:] if bus[0] == "@" else bus
        self._services, self._on_refusal = services, on_refusal
        self._own_items: set[str] = set()  # what searches for those have found, and what the engine has stored

    def serve(self, listener: socket.socket) -> None:
        accept_each(listener, self._relay)

    def _relay(self, client: socket.socket) -> None:
        finding: set[int] = set()  # the calls whose replies name the engine's items
        sending, serials = threading.Lock(), set()

        def send_to_client(message: Message) -> None:
            with sending:
                client.sendall(message.serialise())

        def pass_replies(stream: io.BufferedReader) -> None:
            with _until_either_ends(client, bus):
                for message in _messages(stream):
                    kind, answered = message.header.message_type, message.header.fields.get(HeaderFields.reply_serial)
                    if answered in finding and kind is MessageType.method_return:
                        self._own_items.update(_items_in(message.body))
                    finding.discard(answered)
                    if answered or message.header.fields.get(HeaderFields.interface) == f"{_SECRET}.Prompt":
                        send_to_client(message)

        with client, socket.socket(socket.AF_UNIX) as bus, _until_either_ends(client, bus):
            bus.connect(self._bus)
            calls, replies = client.makefile("rb"), bus.makefile("rb")
            _log_in(client, calls, bus, replies)
            in_thread(pass_replies, replies)
            for call in _messages(calls):
                fields = call.header.fields
                if fields.get(HeaderFields.destination, "").startswith(":"):
                    fields[HeaderFields.destination] = _KEYRING  # Clients go on to use its owner's unique name.
                if call.header.message_type is not MessageType.method_call or call.header.serial in serials:
                    continue  # Under one number, a reply could pass for another call's.
                serials.add(call.header.serial)
                if not self._is_allowed(call):
                    self._on_refusal(f"{fields.get(HeaderFields.interface)}.{fields[HeaderFields.member]}")
                    why = "stopline: an engine may reach only its own entries in the keyring"
                    refusal = new_error(call, f"{_BUS}.Error.AccessDenied", "s", (why,))
                    refusal.header.serial = call.header.serial
                    send_to_client(refusal)
                    continue
                if fields[HeaderFields.member] in ("SearchItems", "CreateItem"):
                    finding.add(call.header.serial)
                bus.sendall(call.serialise())

    def _is_allowed(self, call: Message) -> bool:
        fields, first = call.header.fields, call.body[0] if call.body else None
        path, interface, member = (fields.get(HeaderFields[name]) for name in ("path", "interface", "member"))
        if (destination := fields.get(HeaderFields.destination)) == _BUS == interface:
            return member in ("Hello", "AddMatch", "RemoveMatch") or (member in _ABOUT_NAMES and first == _KEYRING)
        if destination != _KEYRING:
            return False
        if interface == f"{_BUS}.Properties" and member in ("Get", "GetAll"):
            return path in self._own_items or first in (f"{_SECRET}.Service", f"{_SECRET}.Collection")
        if interface == f"{_SECRET}.Item":
            return path in self._own_items
        if member == "SearchItems":
            return self._is_own(first)
        if member == "CreateItem":
            return isinstance(first, dict) and self._is_own(first.get(f"{_SECRET}.Item.Attributes", (0, None))[1])
        if member == "GetSecrets":
            return isinstance(first, list) and self._own_items.issuperset(first)
        return member in _HARMLESS.get(interface, ())

    def _is_own(self, attributes: object) -> bool:
        return isinstance(attributes, dict) and attributes.get("service") in self._services


@contextlib.contextmanager
def _until_either_ends(*ends: socket.socket) -> Iterator[None]:
    try:
        with contextlib.suppress(Exception):  # Whatever can't be parsed ends the connection.
            yield
    finally:
        for end in ends:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def _log_in(client: socket.socket, calls: io.BufferedReader, bus: socket.socket, replies: io.BufferedReader) -> None:
    bus.sendall(calls.read(1))
    while (line := calls.readline(_MAX_LINE_BYTES)) != b"BEGIN\r\n":
        if not line.endswith(b"\r\n"):
            raise ValueError("cut short, or too long")
        if line.split()[:1] in ([b"AUTH"], [b"DATA"], [b"CANCEL"]):
            bus.sendall(line)
            client.sendall(replies.readline())
        else:
            client.sendall(b"ERROR\r\n")  # No descriptors pass.
    bus.sendall(line)


def _messages(stream: io.BufferedReader) -> Iterator[Message]:
    parser, unparsed = Parser(), 0
    while unparsed < _MAX_MESSAGE_BYTES and (part := stream.read1()):
        found = parser.feed(part)
        unparsed = 0 if found else unparsed + len(part)
        yield from found


def _items_in(body: tuple[Any, ...]) -> list[str]:
    """A search returns lists of items, and a new item comes before its prompt."""
    return [item for part in body for item in part] if isinstance(body[0], list) else [body[0]]
