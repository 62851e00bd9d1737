"""What the command rules need to know about a session, and what they find."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from ..policy.model import Effect, Kind

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")  # a source, in a rule's `target` or `place`

# rebuildable: a known build or dependency folder in the workspace. scratch: temp folders, caches, the engine's state.
Zone = Literal["workspace", "rebuildable", "scratch", "outside"]


class WorkspaceView:
    """The session, as a command rule sees it. This one knows of none, so everything is outside and unknown."""

    home = "/nonexistent"
    workspace: str | None = None

    def zone(self, real_path: str) -> Zone:
        return "outside"

    def made(self, real_path: str) -> bool:
        """Whether the session created this very file or folder."""
        return False

    def serves(self, port: int, sockets: Sequence[str]) -> bool:
        """Whether a database server that the session started listens on this port, or on one of these unix sockets."""
        return False

    def made_table(self, name: str) -> bool:
        """Whether the session created a table, schema or database of this name on any server."""
        return False

    def git(self, arguments: Sequence[str], cwd: str, environment: Mapping[str, str] | None = None) -> bytes | None:
        """git's output, from a read-only sandbox with no network and a time-out. None on failure."""
        return None

    def read(self, path: str, limit: int) -> bytes | None:
        """The start of a regular file, if the session may read it unasked."""
        return None


EMPTY_WORKSPACE = WorkspaceView()


class Finding(NamedTuple):
    """One reason to stop a command."""

    kind: Kind  # STOP_LINE or DESTRUCTIVE
    action: str  # delete, pay, message or post
    target: str  # the first real path at stake, or the table, branch, resource, recipient... or else the command
    reason: str  # a clause, like Request.reason
    basis: str  # the rule's id, with its file
    place: str = ""  # folder, payee, recipient, repository, database... Empty when unknown
    deletes: tuple[str, ...] = ()  # real paths whose deletion a yes covers, and a no forbids to every program
    loss: tuple[str, ...] = ()
    highlight: tuple[str, ...] = ()
    alternative: str = ""
    effects: tuple[Effect, ...] = ()  # outside reads and writes that the deleting takes, which a yes should cover
    recipients: tuple[str, ...] = ()  # this and the rest are for the gate for outgoing messages
    text: str = ""
    is_reply: bool = False
    conversation: str = ""  # the thread or message that it replies to
    text_sources: str = ""  # the rule's `text` field
    on_connect: bool = False  # harmless until the program connects to something outside the session
    is_gated: bool = False  # the same, if this machine has a container engine, whose gate judges it instead


class ScriptReader(Protocol):
    """Cuts what a database client reads into statements. The pieces, joined, are the bytes that were fed."""

    is_on_the_wire: bool  # The client is one whose connection the relay opens.

    def feed(self, chunk: bytes) -> list[tuple[bytes, list[Finding]]]: ...

    def finish(self) -> list[tuple[bytes, list[Finding]]]: ...
