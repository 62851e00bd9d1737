"""A connection that has come to the relay, from the broker or through a tunnel of the user's proxy."""

from collections.abc import Callable
from typing import NamedTuple

from ...policy.model import Asker
from ..channel import Channel


class Relayed(NamedTuple):
    client: Channel
    server: Channel  # connected, and not spoken to yet
    dial: Callable[[], Channel]  # connects to the same server again
    names: tuple[str, ...]  # those that are known to lead there
    port: int
    is_local: bool
    asker: Asker
