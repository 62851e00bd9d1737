"""One process's copy of the policy and the grants, kept current from the update feed."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Concatenate, NamedTuple, ParamSpec

from ..policy.decide import decide
from ..policy.engine import Engine
from ..policy.grants import Grants
from ..policy.matrix import goes_ahead
from ..policy.model import Asker, Grant, Kind, Request, Root, Rule, Ruleset, Verdict
from ..policy.policy import Policy
from .build_folders import BuildFolders
from .shared_memory import Shared

if TYPE_CHECKING:
    from .started_engines import Arrival, StartedEngine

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
    hooks_folder: str = ""
    presets: frozenset[str] = frozenset()  # by name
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
        self.started: dict[Root, StartedEngine] = {}
        self.arrivals: dict[int, Arrival] = {}  # by pid
        self.unheard: frozenset[Root | None] = frozenset()  # the engines of whose hooks none has arrived yet
        self.stand_ins: dict[str, str] = {}  # from engines' keys to their placeholders
        self.note_quiet_refusal: Callable[[str, str, str], None] = lambda action, target, program: None
        self._own_layout, self._own_rules = policy.layout, policy.ruleset
        self._bound_to: dict[Rule, Root] = {}
        self.read_up_to = 0
        self._sum_up()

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
        if self.unheard:
            self.edits_freely = self.runs_freely = False

    def engine_at(self, root: Root | None) -> Engine:
        return self.started[root].engine if root else self.setup.engine

    def engine_of(self, asker: Callable[[], Asker]) -> Engine:
        """The one that a process is, or works under."""
        return self.engine_at(asker().engine_root if self.started else None)

    def decide(self, request: Request, asker: Callable[[], Asker]) -> Verdict:
        if (bound := self._bound_to) and request.tightening:
            from .started_engines import may_be_under

            kept = (rule for rule in request.tightening if rule not in bound or may_be_under(bound[rule], asker()))
            request = request._replace(tightening=tuple(kept))
        if self.unheard and self._needed_a_hook(request, asker):
            name = self.engine_of(asker).name
            why = f"{name}'s hooks have not arrived, so no rule for its tools applies"
            why += f" (`stopline doctor --engine {name}`)"
            held_back = Rule("hooks", None, "ask", "the engine's preset", reason=why)
            request = request._replace(tightening=(*request.tightening, held_back))
        return decide(request, self.policy.autonomy, self.grants, asker)

    def _needed_a_hook(self, request: Request, asker: Callable[[], Asker]) -> bool:
        """What only a model does. An engine keeps files of its own under hidden names."""
        if request.kind not in (Kind.COMMAND, Kind.EDIT) or not asker().lineage:
            return False
        is_hidden = "/." in request.target.removeprefix(self.policy.layout.workspace or "")
        is_a_tools = request.kind is Kind.COMMAND or (asker().is_engine and not is_hidden)
        return is_a_tools and asker().engine_root in self.unheard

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
        self._own_rules = ruleset
        self._renew_policy()

    def add_engine(self, root: Root, started: "StartedEngine") -> None:
        self.started = {**self.started, root: started}  # Another thread may be going through the old ones.
        self._renew_policy()

    def end_engine(self, root: Root) -> None:
        """Its files stay its own."""
        self.await_hooks(root, False)
        self.add_engine(root, self.started[root]._replace(rules=(), added_folders=()))

    def _renew_policy(self) -> None:
        from .started_engines import with_their_files

        layers = [(root, rules) for root, each in self.started.items() for rules in each.rules]
        layout = with_their_files(self._own_layout, self.started.values())
        ruleset = self._own_rules._replace(tightening=(*self._own_rules.tightening, *(rules for _, rules in layers)))
        self._bound_to = {rule: root for root, rules in layers for rule in rules}
        if (layout, ruleset) != (self.policy.layout, self.policy.ruleset):
            self.policy = Policy(layout, ruleset, self.policy.autonomy, self.policy.data)

    def expect_arrival(self, arrival: "Arrival") -> None:
        self.arrivals[arrival.root[0]] = arrival

    def await_hooks(self, root: Root | None, is_so: bool) -> None:
        self.unheard = self.unheard | {root} if is_so else self.unheard - {root}

    def add_stand_ins(self, stand_ins: Mapping[str, str]) -> None:
        self.stand_ins |= stand_ins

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
