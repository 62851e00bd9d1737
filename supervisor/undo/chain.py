"""A session together with the undos that have followed it, as if they were one long session.

What is left to undo is then simply its net change, however much has been undone and redone.
"""

import os
import stat
from collections.abc import Callable

from ..audit import sessions
from ..audit.sessions import SessionInfo
from .checkpoints import load_since
from .compare import compare_contents, find_relinked
from .final_state import Sealed, load
from .tree import Old, TreeNode

CHANGED_SINCE = "it has changed since"


def load_settled(session: SessionInfo, since: int) -> Sealed:
    """`since` is a checkpoint's number, or 0 for the start."""
    if not since:
        return load(session)
    sealed = load_since(session, since)
    _settle(sealed, lambda node: True)
    return sealed


def load_with_undos(session: SessionInfo, since: int) -> tuple[Sealed, dict[str, TreeNode]]:
    """Also, if there were any, the session's entries by the paths that they had at its start and end."""
    undos = undos_of(session)
    if not undos:
        return load_settled(session, since), {}
    sealed = load_since(session, since) if since else load(session, settle=False)
    history = sealed.history
    earlier_paths = {node.origin: node for node in history.originals}
    earlier_paths |= {node.path: node for node in history.root.walk()}
    own_work = {_contents(node) for node in history.root.walk() if node.final and not node.final.doubt}
    updated = set()
    was_forced = False
    for undo in undos:
        later = load(undo)
        for event, *details in later.records + later.additions:
            was_forced |= event == "forced"
            if event in ("created", "removed", "renamed"):  # What it kept is not the first version.
                history.apply(event, *details)
            elif event == "old" and since > 0:  # Unless it went back further than this checkpoint.
                path, old = details[0], Old._make(details[1:])
                kept = os.path.join(later.store, old.kept) if old.kept and stat.S_ISREG(old.mode) else old.kept
                history.apply(event, path, *old._replace(kept=kept))
        for entry in later.history.root.walk():
            node, final = history.peek(entry.path), entry.final
            if not (node and final) or (entry.is_folder and not entry.is_changed and node.final):
                continue
            # Taking back a forced undo brings back the person's edits.
            doubt = CHANGED_SINCE if was_forced and _contents(entry) not in own_work else final.doubt
            node.final = final._replace(doubt=doubt, has_old_contents=False)
            updated.add(node.final)
    _settle(sealed, lambda node: since != 0 or node.final in updated)
    return sealed, earlier_paths


def _settle(sealed: Sealed, needs_comparing: Callable[[TreeNode], bool]) -> None:
    sealed.history.settle()
    compare_contents(filter(needs_comparing, sealed.history.originals), sealed.store)
    find_relinked(sealed.history)


def undos_of(session: SessionInfo) -> list[SessionInfo]:
    """And the undos of those, oldest first."""
    found = {session.id: session}
    for later in sessions.all_sessions():
        if later.origin == sessions.UNDO_ORIGIN and later.command[2] in found:
            found[later.id] = later
    return list(found.values())[1:]


def _contents(node: TreeNode) -> tuple[int, str] | None:
    return node.final and (node.final.size, node.final.digest)
