"""A session together with the undos that have followed it, as if they were one long session.

What is left to undo is then simply its net change, however much has been undone and redone.
"""

from ..audit import sessions
from ..audit.sessions import SessionInfo
from .compare import compare_contents, find_relinked
from .final_state import Sealed, load
from .tree import TreeNode

_FORCED_BACK = "it has changed since"


def load_with_undos(session: SessionInfo) -> tuple[Sealed, dict[str, TreeNode]]:
    """Also, if there were any, the session's entries by the paths that they had at its start and end."""
    undos = undos_of(session)
    sealed = load(session, settle=not undos)
    if not undos:
        return sealed, {}
    history = sealed.history
    earlier_paths = {node.origin: node for node in history.originals}
    earlier_paths |= {node.path: node for node in history.root.walk()}
    own_work = {_contents(node) for node in history.root.walk() if node.final and not node.final.doubt}
    updated = set()
    was_forced = False
    for undo in undos:
        later = load(undo)
        for event, *details in later.records:
            was_forced |= event == "forced"
            if event in ("created", "removed", "renamed"):  # What it kept is not the first version.
                history.apply(event, *details)
        for entry in later.history.root.walk():
            node, final = history.peek(entry.path), entry.final
            if not (node and final) or (entry.is_folder and not entry.is_changed and node.final):
                continue
            # Taking back a forced undo brings back the person's edits.
            doubt = _FORCED_BACK if was_forced and _contents(entry) not in own_work else final.doubt
            node.final = final._replace(doubt=doubt, has_old_contents=False)
            updated.add(node.final)
    history.settle()
    compare_contents((node for node in history.originals if node.final in updated), sealed.store)
    find_relinked(history)
    return sealed, earlier_paths


def undos_of(session: SessionInfo) -> list[SessionInfo]:
    """And the undos of those, oldest first."""
    found = {session.id: session}
    for later in sessions.all_sessions():
        if later.origin == sessions.UNDO_ORIGIN and later.command[2] in found:
            found[later.id] = later
    return list(found.values())[1:]


def _contents(node: TreeNode) -> tuple[int, str] | None:
    return node.final and (node.final.size, node.final.digest)
