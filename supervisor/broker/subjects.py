"""The rarer subjects of a question to the control process. The handler that asks one loads this."""

from typing import Any, NamedTuple

from ..state.command import Command
from ..state.started_engines import PathInMemory

LOGINS_PATH = "/dev/stopline-logins"  # what shims/git_credential.sh opens


class WhoListens(NamedTuple):
    """A server outside the session, on this machine, may be a database."""

    inode: int  # of a TCP socket, or of a unix socket's file
    address: int | str  # its port or path
    changed: int = 0  # A file's inode number is soon used again.


class WhoseSocket(NamedTuple):
    """A socket is named like a container engine's."""

    path: str
    inode: int
    changed: int


class NewKey(NamedTuple):
    """The session is about to write a key file of its own."""

    path: str


class DraftWanted(NamedTuple):
    """The control process answers this open itself."""

    path: str
    identity: tuple[int, int]
    flags: int
    key_style: str = ""  # For a key file, whose write has been allowed. With no secret to lose, the call goes on.
    shows_values: bool = False
    needs_the_inode: bool = False  # The writer stops unless it gets the very file that it saw.


class OutsideListener(NamedTuple):
    """Workers can't see which program it belongs to."""

    inode: int
    port: int


class CopyOf(NamedTuple):
    """What is to stand in for a key file. It comes back as this subject's pass."""

    path: str
    style: str
    content: bytes
    identity: tuple[int, int]


class Restoring(NamedTuple):
    """New contents for a key file. They come back as this subject's pass, with the values for their placeholders."""

    path: str
    style: str
    old: bytes
    new: bytes


class Login(NamedTuple):
    """git's credential helper calls. The control process answers the call, with a socket."""


class TerminalUse(NamedTuple):
    """A program opens /dev/tty, so it may want what is typed."""


class SentLookup(NamedTuple):
    """A lookup sent from a socket that is not connected. The control process sends it on, or answers it."""

    descriptor: int
    wire: bytes
    destination: tuple[Any, ...]
    destination_at: int  # where the caller keeps it


class OpenLookups(NamedTuple):
    """A resolver turns to TCP, and must wait there until its lookups' cards have closed."""


class ProxyAddresses(NamedTuple):
    """A connect may be meant for one of the user's proxies, whose addresses are not known yet."""


class SessionAuthority(NamedTuple):
    """A program opens a bundle of trusted authorities, and the relay's is not made yet."""


class EngineStart(NamedTuple):
    """An exec under a preset's name. If it is that engine, the name comes back as this subject's pass."""

    name: str
    command: Command
    path_at: PathInMemory


class WebPage(NamedTuple):
    """An exec that would open it in a browser. If it was not opened, this subject's pass says so."""

    url: str
    is_by_the_engine: bool


class Keyring(NamedTuple):
    """An engine connects to the desktop's bus. The socket of its filter comes back as this subject's pass."""
