"""`stopline log`."""

import json
import shlex
import sys
import time
from collections.abc import Iterable

import click

from ..audit import sessions
from ..audit.reader import Record, latest_records, read_records, verify
from ..base.text import counted, printable
from ..policy.model import Kind

_EVENTS = (
    "start",
    "asked",
    "card",
    "verdict",
    "quiet",
    "grant",
    "engine",
    "page",
    "tool",
    "exec",
    "connect",
    "use",
    "container",
    "change",
    "end",
)


@click.command()
@click.argument("name", metavar="[SESSION]", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON record a line.")
@click.option("--verify", "check", is_flag=True, help="Check that no record was edited, dropped or reordered.")
@click.option("-f", "--follow", is_flag=True, help="Keep printing until the session ends.")
@click.option("-n", "--last", type=click.IntRange(min=1), metavar="N", help="Only the last N records that match.")
@click.option("--event", type=click.Choice(_EVENTS), help="Only records of this event.")
@click.option("--kind", type=click.Choice([kind.value for kind in Kind]), help="Only this kind of request.")
@click.option("--verdict", type=click.Choice(["allow", "ask", "deny"]), help="Only this verdict.")
@click.option("--answer", help="Only cards with this answer.")
@click.option("--text", help="Only records that contain this text, in any case.")
@click.option("--sessions", "list_sessions", is_flag=True, help="List the sessions that ran here instead.")
@click.option("--all", "everywhere", is_flag=True, help="Take every session of every folder.")
def log(
    name: str | None,
    as_json: bool,
    check: bool,
    follow: bool,
    last: int | None,
    list_sessions: bool,
    everywhere: bool,
    **filters: str | None,
) -> None:
    """Show what a session asked for and did: the latest one here, or the one whose id starts or ends with SESSION."""
    if everywhere and (name or follow):
        raise click.UsageError("--all can't go with SESSION or --follow")
    if everywhere:
        chosen = sessions.all_sessions()
    else:
        chosen = sessions.sessions_here() if list_sessions and not name else [sessions.find_session(name)]
    if list_sessions:
        for session in chosen[-(last or 0) :]:
            click.echo(_session_line(session, as_json))
    elif check:
        sound = [_verify(session, as_json) for session in chosen]
        sys.exit(0 if all(sound) else 1)
    else:
        for session in chosen:
            latest = latest_records(session, last, **filters) if last else []
            records = read_records(session, latest[-1]["seq"] - 1 if latest else 0, follow, **filters)
            _print(records if follow or not last else reversed(latest), as_json, follow)


def _print(records: Iterable[Record], as_json: bool, flush: bool) -> None:
    show = json.JSONEncoder(separators=(",", ":")).encode if as_json else _record_line
    for record in records:
        print(show(record), flush=flush)
    sys.stdout.flush()


def _record_line(record: Record) -> str:
    def fields(*names: str) -> str:
        return " ".join(str(record[name]) for name in names if record.get(name) not in (None, ""))

    event = fields("event")
    if event in ("card", "verdict"):
        outcome = fields("answer") or fields("verdict")
        by = f" by {record['answerer']}" if record.get("answerer") else ""
        who = f" ({record['program']})" if record.get("program") else ""
        text = f"{outcome}{by}: [{fields('kind')}] {fields('action', 'target')}{who}: {fields('reason')}"
    elif event == "start" and isinstance(record.get("command"), list):
        text = shlex.join(record["command"])
    elif event == "use":
        text = f"{fields('target')} ({fields('program')}): {fields('method', 'path', 'status')}"
    elif event == "end":
        text = f"status {fields('status')}"
    else:
        text = fields("action", "target", "command") or fields("program")
    times = f" (x{record['count']})" if record.get("count", 1) != 1 else ""
    return printable(f"{fields('time')[:19].replace('T', ' ')}Z  {event:<7} {text}{times}")


def _session_line(session: sessions.SessionInfo, as_json: bool) -> str:
    running = session.is_running()
    if as_json:
        return json.dumps({**session._asdict(), "running": running})
    started = time.strftime("%Y-%m-%d %H:%M", time.localtime(session.started))
    state = "running" if running else "ended"
    return printable(f"{session.id}  {started}  {state:<7}  {session.cwd}  {shlex.join(session.command)[:80]}")


def _verify(session: sessions.SessionInfo, as_json: bool) -> bool:
    result = verify(session)
    if as_json:
        click.echo(json.dumps({"session": session.id, "ok": not result.fault, **result._asdict()}))
    elif result.fault:
        click.echo(f"{session.id}: FAILED: {result.fault}")
    else:
        state = "" if result.closed else " so far" if session.is_running() else " up to where the session was killed"
        click.echo(f"{session.id}: {counted(result.records, 'record')} verified{state}; last hash {result.last_hash}")
    return not result.fault
