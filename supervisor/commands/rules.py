"""The rules in profiles/commands/ and in the user's own files, loaded one program at a time."""

import functools
from typing import Any, NamedTuple

from ..base import data_cache
from ..policy.model import Kind
from . import index as names
from .model import Finding


class CommandRule(NamedTuple):
    """docs/commands.md explains the fields."""

    id: str
    file: str
    action: str
    reason: str
    kind: str = "stop_line"
    alternative: str = ""
    command: str | list[str] | None = None  # None where code, a statement or a web request sets the rule off
    options: str = ""
    when: str = ""
    unless: str = ""
    disk: str = ""
    statement: str = ""
    methods: str = "POST PUT PATCH"
    path: str = "*"
    except_path: str = ""
    operation: str = ""
    body: str = ""
    amount: str = ""
    counts_cents: str = ""
    target: str = ""
    place: str = ""
    recipients: str = ""
    text: str = ""
    reply: str = ""
    gated_for: str = ""  # programs that do it through the container gate, which knows whose things they are

    @property
    def patterns(self) -> list[str]:
        return [self.command] if isinstance(self.command, str) else self.command or []

    def finding(self, target: str, **details: Any) -> Finding:
        basis = f"{self.id} ({self.file})"
        found = Finding(Kind(self.kind), self.action, target, self.reason, basis, alternative=self.alternative)
        return found._replace(text_sources=self.text, **details)


class Launcher(NamedTuple):
    """A way in which one program starts another."""

    command: str = ""  # the subcommand that does it
    unless: str = ""
    skip: int = 0  # operands before the other command, such as a duration or a host
    kind: str = "words"  # words, line (joined and given to a shell), package, shell, xargs, parallel, interpreter
    program: str = ""  # what it starts, where its arguments leave the name out
    line: str = ""  # options whose value is a shell line
    folder: str = ""  # options that change the folder
    remote: bool = False  # the last skipped operand names another machine
    mounts: str = ""  # without one of these options, that machine's files are thrown away
    execs: bool = False  # the other program's own exec is seen


class ProgramRules(NamedTuple):
    """What one file says about one program, or about some web hosts."""

    names: tuple[str, ...]
    rules: tuple[CommandRule, ...]
    launches: tuple[Launcher, ...]
    options: str = ""
    style: str = "gnu"
    ignore_case: bool = False
    unless: str = ""
    place: str = ""
    code: str = ""  # module.function in this package, for what data can't say
    hosts: str = ""
    client: dict[str, str] | None = None  # where a database client gets its statements
    server: str = ""  # sources that may name a database server's port or socket, and then its usual port
    restores_work: bool = False  # it puts uncommitted edits aside while it runs


def entries_for(name: str) -> list[ProgramRules]:
    index = names.index()
    entries = [entry for family in index.shipped.get(name, ()) for entry in shipped_entries(family)]
    return [entry for entry in (*entries, *_users_entries(index)) if name in entry.names]


@functools.cache
def _users_entries(index: names.Index) -> list[ProgramRules]:
    return [_entry(path, fields) for path, fields in index.users]


@functools.cache
def shipped_entries(family: str) -> list[ProgramRules]:
    return [_entry(f"profiles/commands/{family}", fields) for fields in data_cache.load("commands", family)]


def shipped_rule(family: str, rule_id: str) -> CommandRule:
    return next(rule for entry in shipped_entries(f"{family}.yaml") for rule in entry.rules if rule.id == rule_id)


def _entry(file: str, fields: dict[str, Any]) -> ProgramRules:
    programs = fields.get("programs") or fields.get("wrappers") or fields.get("others") or names.HOSTS
    return ProgramRules(
        tuple(map(names.program_name, programs.split())),
        tuple(
            CommandRule(file=file, **{key: value for key, value in rule.items() if key in CommandRule._fields})
            for rule in fields.get("rules", ())
        ),
        tuple(Launcher(**{"execs": "wrappers" in fields, **launch}) for launch in fields.get("launches", ())),
        **{key: value for key, value in fields.items() if key in ProgramRules._field_defaults},
    )
