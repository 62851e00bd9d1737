"""Judging a real exec, or a shell line that has not run, against the stop line and the destructive rules."""

import importlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from .invocation import VAGUE, Invocation, Unreadable, plain
from .launchers import reached
from .matching import is_disk, match_rules
from .model import EMPTY_WORKSPACE, Finding, ScriptReader, WorkspaceView
from .rules import shipped_rule
from .sql.own_servers import may_be_own


def judge_exec(
    argv: Sequence[str],
    cwd: str,
    environment: Mapping[str, str],
    world: WorkspaceView,
    stdin: str | None = None,
    peek_stdin: Callable[[], str] = str,
    parent: Callable[[], Sequence[str]] = tuple,
) -> list[Finding]:
    """Gravest first. What the program will exec in its turn is left for that exec."""
    call = Invocation(argv, cwd, environment, world, stdin=stdin, peek_stdin=peek_stdin, parent=parent)
    try:
        return _tidy(findings_of(call))
    except Unreadable as error:
        return _tidy([error.finding(call.command)])


def judge_line(line: str, cwd: str, environment: Mapping[str, str], world: WorkspaceView) -> list[Finding]:
    """Gravest first, for every command that the line would run."""
    from .shell.walk import Walk

    shell = Invocation((), cwd, {"HOME": world.home, **environment}, world, foreseen=True)
    findings: list[Finding] = []
    try:
        walk = Walk(shell).run(line)
        for call in walk.calls:
            findings += findings_of(call)
        for access, path in walk.tally.redirections:
            if access == "write" and VAGUE not in path and is_disk(shell, path):
                findings.append(shipped_rule("disks", "disk-overwrite").finding(path, highlight=(path,)))
    except Unreadable as error:
        findings.append(error.finding(line))
    return _tidy(findings)


def script_reader(
    argv: Sequence[str], cwd: str = "/", environment: Mapping[str, str] = {}, world: WorkspaceView = EMPTY_WORKSPACE
) -> ScriptReader | None:
    """A reader for what a database client takes from stdin. With a `world`, it also follows included files."""
    call = Invocation(argv, cwd, environment, world)
    try:
        for client, entries in reached(call):
            for entry in entries:
                if entry.client:
                    from .sql.clients import Client, StatementReader

                    run = Client(client, entry)
                    return StatementReader(client, run) if run.reads_stdin and not run.is_idle else None
    except Unreadable:
        pass  # judge_exec asks about such a command.
    return None


def findings_of(start: Invocation) -> Iterator[Finding]:
    """An entry's `code` gives findings, and the commands that only it can tell will be started."""
    for call, entries in reached(start):
        for entry in entries:
            if entry.server and may_be_own(call, entry):
                continue
            found: list[Finding | Invocation] = list(match_rules(call, entry))
            if entry.code:
                module, _, function = entry.code.rpartition(".")
                found += getattr(importlib.import_module(f".{module}", __package__), function)(call, entry)
            for item in found:
                yield from map(call.located, findings_of(item) if isinstance(item, Invocation) else [item])


def _tidy(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each thing, with the marks on unknown words taken out."""
    distinct: dict[tuple[object, ...], Finding] = {}
    for finding in findings:
        recipients_known = not any(VAGUE in recipient for recipient in finding.recipients)
        shown = finding._replace(
            target=plain(finding.target),
            place="" if VAGUE in finding.place else finding.place,
            loss=tuple(map(plain, finding.loss)),
            highlight=tuple(dict.fromkeys(map(plain, finding.highlight))),
            recipients=finding.recipients if recipients_known else (),
            text=plain(finding.text),
        )
        distinct.setdefault((shown.kind, shown.action, shown.target, shown.place, shown.deletes, shown.text), shown)
    return sorted(distinct.values(), key=lambda finding: -finding.kind.gravity)
