"""Checkpoints: marks in the journal, after each of which the first version of every file is kept anew."""

import stat
from typing import NamedTuple

from ..audit.sessions import SessionInfo
from ..base.errors import StoplineError
from .final_state import Sealed, journal_of, load, may_be_from_elsewhere
from .history import History
from .tree import TreeNode

LAST, LAUNCH = "last", "launch"
AT_LAUNCH = -1  # Like 0 it stands for the start, but without what the person has saved since.
_CHANGES = frozenset(("created", "arrived", "taken", "removed", "renamed", "exchanged", "touched", "old", "own"))


class Checkpoint(NamedTuple):
    number: int
    time: float
    label: str
    has_changes: bool = False  # The session went on to change files, before the next one.


def checkpoints_of(session: SessionInfo) -> list[Checkpoint]:
    """Oldest first."""
    found: list[Checkpoint] = []
    for event, path, *details in journal_of(session) or ():
        if event == "checkpoint":
            found.append(Checkpoint(*details))
        elif found and not found[-1].has_changes and event in _CHANGES and "/.git/" not in path:
            found[-1] = found[-1]._replace(has_changes=True)
    return found


def find_checkpoint(session: SessionInfo, name: str) -> Checkpoint:
    """By its number. The last is the latest that files were changed after."""
    if name == LAUNCH:
        return Checkpoint(AT_LAUNCH, 0, "")
    if not (known := checkpoints_of(session)):
        raise StoplineError(f"session {session.id} has no checkpoints")
    if name == LAST:
        return next((each for each in reversed(known) if each.has_changes), known[-1])
    if found := next((each for each in known if str(each.number) == name), None):
        return found
    raise StoplineError(f"session {session.id} has checkpoints 1 to {len(known)} and {LAST}, but none called {name!r}")


def since_words(checkpoint: int) -> list[str]:
    return [f"--since={LAUNCH if checkpoint == AT_LAUNCH else checkpoint}"] if checkpoint else []


def load_since(session: SessionInfo, checkpoint: int) -> Sealed:
    """As if the session had begun there. It is not yet settled, nor are contents compared."""
    whole = load(session, settle=False)
    marks = (at for at, record in enumerate(whole.records) if record[0] == "checkpoint" and record[2] == checkpoint)
    if (start := 0 if checkpoint == AT_LAUNCH else next(marks, None)) is None:
        raise StoplineError(f"session {session.id} has no checkpoint {checkpoint}")
    history = History(keeps_saves=False) if checkpoint == AT_LAUNCH else History(is_from_start=False)
    history.replay(whole.records[start:])
    for event, path, *_ in whole.additions:
        if _holds_since(history, event, path, session.workspace):
            history.apply(event, path)
    _add_other_links(history, whole.history)
    pending = [(history.root, whole.history.root)]
    while pending:
        node, twin = pending.pop()
        node.final = twin.final and twin.final._replace(has_old_contents=False)
        for entry in node.entries():
            if known := twin.children.get(entry.name):
                pending.append((entry, known))
            elif entry.name in twin.children:
                entry.detach()
    return whole._replace(history=history)


def _holds_since(history: History, event: str, path: str, workspace: str | None) -> bool:
    """Whether what the seal adds to the journal is about something that happened after the checkpoint."""
    node = history.peek(path.rpartition("/")[0] if event == "found" else path)
    if node is None:
        return False
    if event == "fresh":
        return node in history.taken or (node.is_moved and may_be_from_elsewhere(node.origin, workspace))
    return event == "removed" or (event == "found" and node.home is None and not history.peek(path))


def _add_other_links(history: History, whole: History) -> None:
    linked = {old.inode: old for old in history.first_seen.values() if old.links > 1 and stat.S_ISREG(old.mode)}
    for name in whole.root.walk() if linked else ():
        if name.final and (old := linked.get(name.final.inode)) and _lacks_old(history.peek(name.path)):
            history.apply("old", name.path, *old)


def _lacks_old(node: TreeNode | None) -> bool:
    return node is None or (node.home is not None and not node.can_come_back)
