"""The logs of a workspace's sessions as one list, filtered by what its rows show."""

import functools
import heapq
import itertools
import os
import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from ...approval import card_text
from ...audit.log import LOG_FILE
from ...audit.reader import Record, records_backwards
from ...audit.sessions import SessionInfo
from ...base import folders
from ...base.errors import StoplineError
from ...base.text import printable
from ...kernel.files import status_of
from .wire import Json, command_lines
from .workspaces import find_folder

MAX_ROWS = 10_000
_CLOCK_SLACK_SECONDS = 2  # A file's time is coarser than a record's.


class _RowFilters(NamedTuple):
    event: str
    kind: str
    outcome: str  # allow, deny, or an answer
    text: str


def records(
    workspace: str,
    limit: str,
    session: str = "",
    event: str = "",
    kind: str = "",
    outcome: str = "",
    text: str = "",
) -> Json:
    """The newest `limit` rows that match, newest first."""
    if not (re.fullmatch("[0-9]{1,9}", limit) and 0 < (count := int(limit)) <= MAX_ROWS):
        raise StoplineError(f"the limit is a number from 1 to {MAX_ROWS}")
    wanted = _RowFilters(event, kind, outcome, _shortened(text.strip(), folders.home()).lower())
    logs = [(_last_written(info), info) for info in find_folder(workspace)[1] if session in ("", info.id)]
    found: list[Json] = []
    damaged: set[str] = set()
    for written, info in sorted(logs, key=lambda each: -each[0]):
        if len(found) > count and found[-1]["time"] > written + _CLOCK_SLACK_SECONDS:
            break
        found += itertools.islice(_rows(info, wanted, damaged), count + 1)
        found = heapq.nlargest(count + 1, found, key=lambda row: (row["time"], row["order"]))
    return {
        "rows": found[:count],
        "has_more": len(found) > count,
        "max_rows": MAX_ROWS,
        "damaged": sorted(damaged),
        "kinds": card_text.KIND_TITLES,
    }


def _last_written(info: SessionInfo) -> float:
    status = status_of(os.path.join(info.folder, LOG_FILE))
    return status.st_mtime if status else 0


def _rows(info: SessionInfo, wanted: _RowFilters, damaged: set[str]) -> Iterator[Json]:
    home, closed = folders.home(), set()
    held_commands = functools.cache(lambda: _held_commands(info))
    for record in _candidates(info, wanted, damaged):
        try:
            if record["event"] == "asked" and record["id"] in closed:
                continue
            if record["event"] == "card":
                closed.add(record.get("id"))
            summary = _summary(record, home)
            if wanted.text not in printable(" ".join(summary.values())).lower():
                continue
            row = summary | _details(record, info)
            if record["event"] == "exec":  # A shell that has started has not yet carried out its line.
                row["verdict"] = held_commands().get(str(record.get("command")), "allow")
        except (KeyError, TypeError, ValueError, AttributeError):
            damaged.add(info.short_id)
            continue
        if wanted.outcome in ("", row["verdict"], row["answer"]):
            yield row


def _held_commands(info: SessionInfo) -> dict[str, str]:
    """The commands that met a refusal, or a card that is still open, each with the verdict for its row."""

    def having(**filters: str) -> Iterator[Record]:
        return records_backwards(info, lambda: None, **filters)

    closed = {str(record.get("id")) for record in having(event="card")}
    still_open = (record for record in having(event="asked") if str(record.get("id")) not in closed)
    held = {str(record.get("command")): _verdict(record, info) for record in still_open}
    return held | {str(record.get("command")): "hindered" for record in having(verdict="deny")}


def _candidates(info: SessionInfo, wanted: _RowFilters, damaged: set[str]) -> Iterator[Record]:
    """Those that may match, newest first. The reader rules out most of the others unparsed."""
    filters = {"kind": wanted.kind, "text": _logged_part(wanted.text)}
    if wanted.outcome != "allow":
        filters["verdict" if wanted.outcome == "deny" else "answer"] = wanted.outcome
    events = ("card", "asked") if wanted.event == "card" else (wanted.event,)
    lists = [records_backwards(info, lambda: damaged.add(info.short_id), event=each, **filters) for each in events]
    return heapq.merge(*lists, key=lambda record: -record["seq"])


def _logged_part(text: str) -> str:
    """The longest piece that a row can't have from Stopline's own way of showing a record."""
    pieces = [] if "\\" in text else re.split(r"[\s~]", text)
    return max((piece for piece in pieces if piece not in card_text.AT_STAKE.lower()), key=len, default="")


def _shortened(text: str, home: str) -> str:
    """On one line, with ~ for the home folder."""
    line = text.replace("\n", " ")
    return re.sub(rf"(?<![\w./~-]){re.escape(home)}(?![\w.-])", "~", line) if home in line else line


def _text(record: Record, name: str) -> str:
    value = record.get(name) or ""
    return " ".join(value) if isinstance(value, list) else str(value)


def _summary(record: Record, home: str) -> dict[str, str]:
    """The text of a closed row, which is what a search looks at."""
    command, target, program = _text(record, "command"), _text(record, "target"), _text(record, "program")
    return {
        "action": card_text.action_name(_text(record, "action"), program, record.get("highlight", ())),
        "subject": _shortened(target or command or program, home),
        "by": _shortened(command, home) if target not in ("", command) else "",
    }


def _details(record: Record, info: SessionInfo) -> Json:
    text = functools.partial(_text, record)
    details = {
        card_text.ROW_NAMES[name]: [str(each) for each in value] if isinstance(value, list) else [str(value)]
        for name in card_text.ROW_NAMES
        if name != "command" and (value := record.get(name))
    }
    details |= {"Decided by": [text("rule")], "Answered by": [text("answerer")], "Session": [info.label]}
    return {
        "key": f"{info.id} {record['seq']}",
        "order": (info.started, record["seq"]),
        "time": datetime.fromisoformat(record["time"]).timestamp(),
        "event": text("event"),
        "verdict": _verdict(record, info),
        "answer": text("answer"),
        "kind": text("kind"),
        "command": command_lines(text("command"), record.get("highlight", ())),
        "count": int(record.get("count", 1)),
        "status": record.get("status"),
        "details": [(name, texts) for name, texts in details.items() if any(texts)],
    }


def _verdict(record: Record, info: SessionInfo) -> str:
    if record["event"] == "asked":
        return "waiting" if info.is_running() else "ask"
    # What has no verdict is logged only because it happened.
    return str(record.get("verdict") or ("" if record["event"] in ("start", "end") else "allow"))
