"""One process's copy of the policy and the grants, kept current from the update feed."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Concatenate, NamedTuple, ParamSpec

from ..policy.decide import decide
from ..policy.engine import Engine
from ..policy.grants import Grants
from ..policy.matrix import goes_ahead
from ..policy.model import Asker, Grant, Kind, Request, Ruleset, Verdict
from ..policy.policy import Policy
from .build_folders import BuildFolders
from .git_index import GitIndex
from .shared_memory import Shared

_MAX_NAMES_PER_ADDRESS = 64
_Details = ParamSpec("_Details")


class SessionConstants(NamedTuple):
    """What is fixed for a session."""

    engine: Engine
    folder: str  # the session's, in the state folder
    launch_path: str
    watched_programs: frozenset[str] = frozenset()  # The command rules speak of these.
    terminal: str = ""  # the session's own pty
    resolver: tuple[str, int] = ("", 0)  # where our DNS stub listens
    nameservers: tuple[str, ...] = ()  # the real ones
    resolver_file: bytes = b""
    ports_folder: str = ""  # holds a file for each port of Stopline's own web page
    hooks_socket: str = ""
    file_bytes: int | None = None
    launched_by_shim: str = ""  # the engine's name, if a version manager's script starts it


class LivePolicy:
    def __init__(self, policy: Policy, shared: Shared, setup: SessionConstants) -> None:
        self.policy, self.shared, self.setup = policy, shared, setup
        self.lock = threading.RLock()  # In the control process, it is held for each decision and each update.
        self.grants = Grants((), time.time)
        self.names_of: dict[str, list[str]] = {}  # by address, the latest lookup first
        self.redirects: dict[tuple[str, int], tuple[str, int]] = {}  # from a proxy to our relay for it
        self.builds = BuildFolders(policy, shared.marks, setup.launch_path)
        self.secrets_hosts: set[str] = set()  # patterns of those that the session's placeholders are tied to
        self.has_untied_secret = False
        self.authority = b""  # the certificate of the relay's, once a program has needed it
        self.removed_files: dict[tuple[str, int], bytes] = {}  # what protected files held, by path and folder
        self.launch_index: GitIndex | None = None
        self.read_up_to = 0
        self._sum_up()

    def pin_git_index(self) -> None:
        """As it is at launch, since `git add -N` has git track a file without reading it. Call it after the forks."""
        if workspace := self.policy.layout.workspace:
            self.launch_index = GitIndex(workspace, lambda arguments, cwd: None)

    def post(
        self,
        update: "Callable[Concatenate[LivePolicy, _Details], None]",
        *given: _Details.args,
        **named: _Details.kwargs,
    ) -> None:
        """Call one of the methods below on every process's copy."""
        with self.lock:
            self.shared.updates.post(update, given, named)
            self.catch_up()

    def catch_up(self) -> None:
        end = self.shared.updates.length[0]
        for update, given, named in self.shared.updates.since(self.read_up_to, end):
            update(self, *given, **named)
        self.read_up_to = end
        self._sum_up()

    def _sum_up(self) -> None:
        """Whether every change at a plain path goes ahead, and every harmless command. That saves deciding each."""
        autonomy = self.policy.autonomy
        edit, command = Request(Kind.EDIT, "write", "", ""), Request(Kind.COMMAND, "command", "", "")
        self.edits_freely = decide(edit, autonomy, Grants()).verdict == "allow" and not self.grants.refuses_changes
        self.runs_freely = goes_ahead(command, autonomy) and not self.policy.rules.has("bash")

    def decide(self, request: Request, asker: Callable[[], Asker]) -> Verdict:
        return decide(request, self.policy.autonomy, self.grants, asker)

    def peek(self, request: Request, asker: Asker) -> Verdict:
        """`decide`, for any thread of the control process."""
        with self.lock:
            return self.decide(request, lambda: asker)

    def add_grants(self, grants: list[Grant]) -> None:
        for grant in grants:
            self.grants.add(grant)

    def replace_grants(self, grants: list[Grant]) -> None:
        self.grants = Grants(grants, time.time)

    def replace_rules(self, ruleset: Ruleset) -> None:
        self.policy = Policy(self.policy.layout, ruleset, self.policy.autonomy, self.policy.data)

    def note_lookup(self, name: str, addresses: Sequence[str]) -> None:
        for address in addresses:
            others = [other for other in self.names_of.get(address, ()) if other != name]
            self.names_of[address] = [name, *others][:_MAX_NAMES_PER_ADDRESS]

    def add_secret(self, hosts: set[str], is_untied: bool) -> None:
        self.secrets_hosts = self.secrets_hosts | hosts  # Another thread may be going through the old set.
        self.has_untied_secret |= is_untied

    def set_authority(self, certificate: bytes) -> None:
        self.authority = certificate

    def note_removal(self, path: str, folder_inode: int, content: bytes) -> None:
        self.removed_files[path, folder_inode] = content

    def add_redirect(self, proxy: tuple[str, int], relay: tuple[str, int]) -> None:
        self.redirects[proxy] = relay
