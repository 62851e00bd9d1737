"""Who is who in a session."""

import os
import shlex
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from ..kernel import procfs
from ..kernel.procfs import Stat
from ..policy.engine import Engine
from ..policy.engine_commands import command_text
from ..policy.model import Asker, Root
from .live_policy import LivePolicy
from .scripts import script_of
from .shared_memory import Fact

_MAX_DEPTH = 4096


class Role(Enum):
    """Of a process that the engine starts."""

    ENGINE = "more of itself"
    WRAPPED_SHELL = "our script around its shell, which counts as more of itself"
    HOUSEKEEPING = "what it does unasked"
    COMMAND = "a command that it issues"
    HELPER = "an MCP server, a search tool or the like"


class Launched(NamedTuple):
    guardian: int
    engine: int
    above: tuple[int, ...]  # the control process and the workers


class Processes:
    def __init__(self, launched: Launched, view: LivePolicy) -> None:
        self.guardian, self.root, self._above = launched
        self._facts, self._view = view.shared.facts, view

    def lineage(self, pid: int, only_copies: bool = False) -> list[Stat]:
        """A process and its ancestors in the session. Empty for an outsider, or one that has ended.

        `only_copies`, for a caller, stops at the one whose program it is still running.
        """
        for _ in range(3):  # An ancestor may end during the walk, which gives its children a new parent.
            chain: list[Stat] = []
            try:
                at = pid
                while at > 1 and at != self.guardian and len(chain) < _MAX_DEPTH:
                    chain.append(procfs.stat(at))
                    if only_copies and not chain[-1].is_fresh_fork:
                        return chain
                    at = chain[-1].parent
                return chain if at == self.guardian else []
            except OSError:
                if not chain:
                    break
        return []

    def is_inside(self, pid: int) -> bool:
        return bool(self.lineage(pid))

    def is_supervisor(self, pid: int) -> bool:
        try:
            return procfs.thread_group(pid) in (*self._above, self.guardian)
        except OSError:
            return False

    def is_root(self, process: Stat) -> bool:
        """Whether an engine began with it. It is that engine, whatever it goes on to run."""
        started = self._view.started
        return process.pid == self.root or (bool(started) and self._facts.has(Fact.ENGINE_ROOT, process.identity))

    def is_becoming_an_engine(self, pid: int) -> bool:
        process = procfs.stat(procfs.thread_group(pid)) if self._view.started else None
        return bool(process and process.identity in self._view.started and not self.is_root(process))

    def engine_root(self, chain: Sequence[Stat]) -> Root | None:
        """That of the nearest engine above a process, if it started within the session."""
        if not (started := self._view.started):
            return None
        for process in chain:
            if self._facts.has(Fact.ENGINE_ROOT, process.identity):
                return process.identity
        is_orphan = bool(chain) and chain[-1].pid != self.root
        adopted = (
            root for root in started if is_orphan and self._facts.has(Fact.STARTED_BY, (chain[-1].identity, root))
        )
        return next(adopted, None)

    def engine_of(self, chain: Sequence[Stat]) -> Engine:
        return self._view.engine_at(self.engine_root(chain))

    def _under_its_engine(self, chain: Sequence[Stat]) -> Sequence[Stat]:
        """What started an engine, such as another engine's MCP server, says nothing of what that one starts."""
        return chain[: next((at for at, each in enumerate(chain) if self.is_root(each)), len(chain))]

    def is_the_engine_itself(self, chain: Sequence[Stat]) -> bool:
        is_known = self.is_engine(chain) and self.engine_of(chain).has_preset
        return is_known and not self._facts.has(Fact.WRAPPED_SHELL, chain[0].identity)

    def is_engine(self, chain: Sequence[Stat]) -> bool:
        """Whether the first of a lineage is one of the engine's own processes, and not a command that it issued."""
        return bool(chain) and (self.is_root(chain[0]) or self._facts.has(Fact.ENGINE, chain[0].identity))

    def is_issued_by_engine(self, chain: Sequence[Stat]) -> bool:
        """Whether the first of a lineage is still a copy of the engine, so that its exec starts a command."""
        while chain and chain[0].is_fresh_fork and not self.is_engine(chain):
            chain = chain[1:]
        return self.is_engine(chain)

    def holds_credentials(self, pid: int) -> bool:
        has_an_engine = self._view.setup.engine.has_preset or self._view.started
        chain = self.lineage(procfs.thread_group(pid)) if has_an_engine else []
        is_its_own = self.is_issued_by_engine(chain) and self.engine_of(chain).has_preset
        return is_its_own or any(self._facts.has(Fact.HAS_CREDENTIALS, each.identity) for each in chain)

    def note_exec(self, chain: Sequence[Stat], role: Role) -> None:
        """For what the engine itself starts. A command never becomes one of the engine's own, whatever it runs."""
        if root := self.engine_root(chain):
            self._facts.note(Fact.STARTED_BY, (chain[0].identity, root))
        self._facts.note(Fact.ENGINE, chain[0].identity, role in (Role.ENGINE, Role.WRAPPED_SHELL))
        self._facts.note(Fact.WRAPPED_SHELL, chain[0].identity, role is Role.WRAPPED_SHELL)
        self._facts.note(Fact.HOUSEKEEPING, chain[0].identity, role is Role.HOUSEKEEPING)
        self._facts.note(Fact.HELPER, chain[0].identity, role is Role.HELPER)

    def works_for_the_engine(self, pid: int) -> bool:
        """Whether it is the engine, or part of something other than a command that the engine has started."""
        chain = self.lineage(pid)
        is_helping = any(self._facts.has(Fact.HELPER, each.identity) for each in self._under_its_engine(chain))
        return is_helping or self.is_issued_by_engine(chain) or self.is_housekeeping(chain)

    def is_housekeeping(self, chain: Sequence[Stat]) -> bool:
        return any(self._facts.has(Fact.HOUSEKEEPING, each.identity) for each in self._under_its_engine(chain))

    def command_of(self, chain: Sequence[Stat]) -> Stat:
        """The process of the command that the engine issued."""
        if self.is_engine(chain):
            return chain[0]
        return next((chain[at - 1] for at in range(1, len(chain)) if self.is_engine(chain[at:])), chain[-1])

    def asker(self, pid: int) -> Asker:
        chain = self.lineage(pid)
        if not chain:
            raise ProcessLookupError(3, "the caller has ended")
        executable = os.readlink(f"/proc/{pid}/exe")
        cwd = os.readlink(f"/proc/{pid}/cwd")
        name, file_name = chain[0].name, os.path.basename(executable)
        try:
            words = procfs.arguments(self.command_of(chain).pid)
        except OSError:
            words = [name]
        root, is_engine = self.engine_root(chain), self.is_engine(chain)
        engine = self._view.engine_at(root)
        if engine.has_preset and is_engine:
            words = [engine.name]  # Its arguments are mostly the preset's.
        return Asker(
            # A process can call itself anything, so the file that it runs is named too.
            name if file_name.startswith(name) else f"{name} ({file_name})",
            executable,
            command_text(words, engine) or shlex.join(words),
            cwd,
            tuple(process.identity for process in chain),
            is_engine,
            self.is_housekeeping(chain),
            script_of(executable, cwd, lambda: procfs.arguments(pid)),
            root,
            is_engine and engine.has_preset,
            chain[-1].pid != self.root,
        )
