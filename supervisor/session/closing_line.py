"""The last thing that a session says."""

from ..audit.sessions import SessionInfo
from ..base.folders import is_within
from ..base.text import counted
from ..policy.machine import MachinePaths
from ..undo.undo import Summary
from ..undo.writers import writers_of
from .leftovers import first_few


def closing_line(session: SessionInfo, layout: MachinePaths, summary: Summary, refusals: int) -> str:
    """Empty if there is nothing to tell."""
    strays = [each.path for each in writers_of(session).strays if each.action != "deleted"]
    if not (summary or strays or refusals):
        return ""
    counts = [str(summary)] if summary or not strays else []
    if strays:
        counts.append(f"{counted(len(strays), 'file')} in dependency, build or cache folders changed by no build tool")
    sentences = ["; ".join([*counts, counted(refusals, "refusal")])]
    if changed := [*(each.path for each in summary.changes if each.action != "deleted"), *strays]:
        sentences += _running_by_themselves(changed, session, layout)
    name = session.short_id
    if summary or strays:
        undoing = f", and `stopline undo {name}` takes them back" * bool(summary)
        return ". ".join([*sentences, f"`stopline diff {name}` shows the changes{undoing}"])
    return ". ".join([*sentences, f"`stopline log {name}` has the details"])


def _running_by_themselves(changed: list[str], session: SessionInfo, layout: MachinePaths) -> list[str]:
    from .runs_by_itself import running_by_themselves

    top = session.workspace or session.cwd
    named = [
        f"{path[len(top) + 1 :] if is_within(path, top) else path} ({why})"
        for path, why in running_by_themselves(changed, session, layout)
    ]
    return [f"Read first what will run by itself, outside: {first_few(named, 5)}"] if named else []
