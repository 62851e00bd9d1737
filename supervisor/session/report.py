"""For automation: what a session came to, as one JSON document and as an exit status."""

import json
import os

from ..audit.reader import Record, read_records
from ..audit.sessions import SessionInfo
from ..base.atomic_write import replace_file
from ..base.errors import StoplineError
from .plan import Options, make_plan
from .session import Session, run

FORMAT = 1
_DECISION_FIELDS = ("verdict", "kind", "action", "target", "reason", "rule", "program", "command", "answer")


def decisions(session: SessionInfo) -> list[Record]:
    """Each card, refusal and warning."""
    return [each for each in read_records(session) if each["event"] in ("card", "verdict") and each["verdict"] != "ask"]


def run_and_report(options: Options, file: str | None, fail_on_refusal: bool) -> int:
    real = file and os.path.realpath(file)
    if real and (os.path.isdir(real) or not os.access(os.path.dirname(real), os.W_OK)):
        raise StoplineError(f"--report: {file} can't be written; name a file in a folder that you can write to")
    plan = make_plan(options)
    if plan.program is None:
        return run(options)
    session = Session(options, plan)
    status, refusals = session.wait(), session.services.approvals.refusal_count
    if real:
        if os.path.realpath(real) != real:
            raise StoplineError(f"--report: the session has put a link on the way to {file}, so it was not written")
        changes = read_records(session.info, event="change")
        report = {
            "format": FORMAT,
            "session": session.info.id,
            "status": status,
            "refusals": refusals,
            "verdicts": [{name: each[name] for name in _DECISION_FIELDS} for each in decisions(session.info)],
            "changes": [{"action": each["action"], "target": each["target"]} for each in changes],
        }
        replace_file(real, json.dumps(report, indent=2).encode() + b"\n")
    return os.EX_NOPERM if fail_on_refusal and refusals and not status else status
