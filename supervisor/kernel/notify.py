"""The listener: receiving trapped calls and answering them."""

import contextlib
import select
import struct
from fcntl import ioctl

from .files import has_event

_RECV, _SEND, _ID_VALID, _ADDFD, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082102, 0x40182103, 0x40082104
_FLAG_CONTINUE = 1
_ADDFD_FLAG_SETFD, _ADDFD_FLAG_SEND = 1, 2
_FD_SYNC_WAKE_UP = 1

# Each goes to ioctl as a bytearray. With bytes, it first makes an exception and throws it away.
_NOTIFICATION_BYTES = 80
_unpack_notification = struct.Struct("QI4xi12x6Q").unpack
_pack_response = struct.Struct("QqiI").pack
_pack_addfd = struct.Struct("QIIII").pack


class Listener:
    """Each answer raises FileNotFoundError if the caller has been killed meanwhile."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    def wake_on_the_same_core(self) -> None:
        with contextlib.suppress(OSError):  # It only saves time, and came with Linux 6.6.
            ioctl(self.descriptor, _SET_FLAGS, _FD_SYNC_WAKE_UP)

    def receive(self) -> tuple[int, ...]:
        """Wait for a call: its id, thread, number and six arguments."""
        ioctl(self.descriptor, _RECV, notification := bytearray(_NOTIFICATION_BYTES))
        return _unpack_notification(notification)

    def has_no_callers_left(self) -> bool:
        return has_event(self.descriptor, select.POLLHUP)

    def is_waiting(self, call: int) -> bool:
        try:
            ioctl(self.descriptor, _ID_VALID, struct.pack("Q", call))
        except FileNotFoundError:
            return False
        return True

    def give(self, call: int, value: int) -> None:
        ioctl(self.descriptor, _SEND, bytearray(_pack_response(call, value, 0, 0)))

    def fail(self, call: int, number: int) -> None:
        ioctl(self.descriptor, _SEND, bytearray(_pack_response(call, 0, -number, 0)))

    def let_through(self, call: int) -> None:
        """The kernel reads the arguments again, so this is safe only where nothing rests on what memory held."""
        ioctl(self.descriptor, _SEND, bytearray(_pack_response(call, 0, 0, _FLAG_CONTINUE)))

    def give_descriptor(self, call: int, descriptor: int, flags: int) -> None:
        ioctl(self.descriptor, _ADDFD, bytearray(_pack_addfd(call, _ADDFD_FLAG_SEND, descriptor, 0, flags)))

    def add_descriptor(self, call: int, descriptor: int) -> int:
        """Like dup in the caller, which goes on waiting."""
        number: int = ioctl(self.descriptor, _ADDFD, bytearray(_pack_addfd(call, 0, descriptor, 0, 0)))
        return number

    def replace_descriptor(self, call: int, descriptor: int, number: int, flags: int = 0) -> None:
        """Like dup2 in the caller, which goes on waiting."""
        ioctl(self.descriptor, _ADDFD, bytearray(_pack_addfd(call, _ADDFD_FLAG_SETFD, descriptor, number, flags)))
