"""One git command, and the finding that says what it would lose."""

import shlex
from collections.abc import Iterator

from ...policy.model import Kind
from ...syntax.getopt import Arguments
from ..launchers import reached
from ..loss import Loss, zone_of
from ..model import Finding
from ..rules import shipped_rule
from .checkout import commit_to_check_out
from .in_the_way import untracked_in_the_way
from .repository import Repository

UNREACHABLE = "would become unreachable"


class GitCommand:
    def __init__(self, repository: Repository, name: str, words: list[str], arguments: Arguments) -> None:
        self.repository, self.name, self.words, self.arguments = repository, name, words, arguments
        self.call, self.world = repository.call, repository.call.world
        self.text = shlex.join(["git", name, *words])

    def is_throwaway(self) -> bool:
        """Package managers and test suites reset and clean their own clones."""
        top = self.repository.top
        is_own = bool(top) and (zone_of(self.world, top) in ("scratch", "rebuildable") or self.world.made(top))
        return is_own or self.call.disposable

    def finding(self, rule_id: str, loss: Loss | None, *highlight: str, target: str = "") -> Iterator[Finding]:
        """`loss` is None where git could not tell."""
        if self.is_throwaway() or (loss is None and self.repository.is_absent()):
            return
        top, files = self.repository.top, tuple(loss.files if loss else ())
        finding = shipped_rule("git", rule_id).finding(
            files[0] if files else target or self.text,
            place=top,
            deletes=files,
            loss=loss.lines() if loss else ("git could not say what would be lost",),
            highlight=(self.name, *highlight),
        )
        where = top or self.call.path(".")
        is_outside = where is None or zone_of(self.world, where) == "outside"
        yield finding._replace(kind=Kind.STOP_LINE) if is_outside else finding

    def loss(self, files: dict[str, str] | None = None, notes: list[str] | None = None) -> Loss:
        loss = Loss(self.world)
        for path, state in (files or {}).items():
            loss.add(path, state)
        loss.notes = notes or []
        return loss

    def overwritten(self, specs: list[str], source: str, staged: bool) -> dict[str, str] | None:
        """The work that writing these paths from `source`, or else from the index, would lose."""
        resolves = self.arguments.given("--ours", "--theirs", "--merge", "--conflict")
        edits = self.repository.edits(specs, staged=staged, conflicts=not resolves)
        return edits if edits is None or not source else edits | untracked_in_the_way(self.repository, source, specs)

    def discarding(self, specs: list[str], *highlight: str, staged: bool, source: str = "") -> Iterator[Finding]:
        if (files := self.overwritten(specs, source, staged)) != {} and not self.is_putting_work_aside():
            yield from self.finding("git-discard", None if files is None else self.loss(files), *highlight)

    def switching(self, goal: str) -> Iterator[Finding]:
        if self.arguments.has("--force"):
            commit = commit_to_check_out(self.repository, goal)
            yield from self.discarding([], *self.arguments.words("--force"), staged=True, source=commit)
        elif goal and "--no-overwrite-ignore" not in self.words:
            commit = commit_to_check_out(self.repository, goal)
            if commit and (files := untracked_in_the_way(self.repository, commit, [], is_forced=False)):
                yield from self.finding("git-discard", self.loss(files), goal)

    def is_putting_work_aside(self) -> bool:
        """A hook runner clears away the edits that it has saved, and brings them back after its checks."""
        parent = self.call.child(self.call.parent())
        return any(entry.restores_work for _, entries in reached(parent) for entry in entries)
