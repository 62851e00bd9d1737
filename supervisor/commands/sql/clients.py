"""Database clients: the statements in their arguments, in the files that they name, and on their stdin."""

import os
import re
from collections.abc import Iterable, Iterator

from ...base.secrets import without_login
from ..invocation import VAGUE, Invocation, Unreadable
from ..matching import Sources, any_holds, arguments_of, fits, match_rules
from ..model import Finding
from ..rules import ProgramRules, entries_for, shipped_rule
from .names import CURRENT_DATABASE, Thing, is_test_database, unquoted
from .splitter import MAX_STATEMENT_BYTES, Piece, Splitter
from .steps import Creates, Loses, steps_of_statement

MAX_FILE_BYTES = 64 << 20
MAX_INCLUDED_FILES = 200
_MAX_NAMED = 20
_INCLUDE = re.compile(r"(\\ir?|\\include(?:_relative)?|\\\.|source|\.read)\s+(.*)", re.IGNORECASE)
_OTHER_DATABASE = re.compile(r"\.open\b|attach\b", re.IGNORECASE)
_OTHER_CONNECTION = re.compile(r"(\\c|\\connect|\\[ru]|connect|use)\b", re.IGNORECASE)
_DATABASE_NAME = re.compile(r"(?:.*://[^/]*/|.*\bdbname=)?([^\s?=:]*)(?:[\s?].*)?")  # alone, in a URL or among settings
_JAVASCRIPT_STRING = re.compile(r"""'(?:[^'\\]+|\\.)*'?|"(?:[^"\\]+|\\.)*"?|`(?:[^`\\]+|\\.)*`?""", re.DOTALL)


class Client:
    """One run of a database client."""

    def __init__(self, call: Invocation, entry: ProgramRules) -> None:
        self._call, self._entry = call, entry
        self._settings = entry.client or {}
        arguments = arguments_of(call, entry)
        scripts = [word for word in arguments.operands if word and fits(word, self._settings.get("scripts", ""))]
        self._sources = Sources(call, arguments._replace(operands=[w for w in arguments.operands if w not in scripts]))
        self._files_left = MAX_INCLUDED_FILES
        self.language = self._settings["language"]
        self.is_on_the_wire = bool(entry.server) and not (call.machine or call.foreseen)
        self.commands = self._each("commands")
        self.files = [*self._each("files"), *scripts]
        self._is_on_scrap = "file" in self._settings and self._opens_scrap()
        first_source = self._settings.get("database", "").partition(" ")[0]
        named = _DATABASE_NAME.fullmatch("".join(self._sources.each(first_source)))
        self._database, self._created = named[1] if named else "", set[Thing]()

    def _each(self, setting: str) -> list[str]:
        return self._sources.each(self._settings.get(setting, ""))

    @property
    def is_idle(self) -> bool:
        arguments, needs = self._sources.arguments, self._settings.get("needs", "").split()
        is_asked_to = all(any_holds(need, arguments) for need in needs)
        return any_holds(f"--help {self._entry.unless}", arguments) or not is_asked_to

    def _opens_scrap(self) -> bool:
        """Whether the database is in memory, or a file that is the session's to lose."""
        name = "".join(self._each("file"))
        path, world = self._call.path(name), self._call.world
        return name in ("", ":memory:") or (path is not None and (world.made(path) or world.zone(path) == "scratch"))

    @property
    def reads_stdin(self) -> bool:
        return bool({"-", "/dev/stdin"} & set(self.files)) or not (self._each("instead") or self.commands or self.files)

    def findings(self) -> Iterator[Finding]:
        for text in [*self._each("setup"), *self.commands]:
            yield from self._in_bytes(os.fsencode(text), self._call)
        for name in self.files:
            yield from self._in_file(name, self._call) if name not in ("-", "/dev/stdin") else ()
        if self.reads_stdin and self._call.stdin:
            yield from self._in_bytes(os.fsencode(self._call.stdin), self._call)

    def _in_file(self, name: str, call: Invocation) -> Iterator[Finding]:
        self._files_left -= 1
        if self._files_left < 0:
            raise Unreadable(f"it includes more than {MAX_INCLUDED_FILES} files")
        path = call.path(name)
        content = call.world.read(path, MAX_FILE_BYTES + 1) if path else None
        if content is not None and len(content) <= MAX_FILE_BYTES:
            yield from self._in_bytes(content, call.child(call.argv).inside(os.path.dirname(name)))
        elif path is None or os.path.exists(path) or name.startswith(("/dev/fd/", "/proc/self/")):
            yield shipped_rule("databases", "sql-unread").finding(f"the statements in {name}", highlight=(name,))

    def _in_bytes(self, content: bytes, call: Invocation) -> Iterator[Finding]:
        for piece in Splitter(self.language).split(content):
            yield from self.in_piece(piece, call)

    def in_piece(self, piece: Piece, script: Invocation | None = None) -> Iterator[Finding]:
        """The folder of `script` is that of the file that holds the piece."""
        if piece.code is None:
            target = f"a statement of more than {MAX_STATEMENT_BYTES:,} bytes"
            yield self._placed(shipped_rule("databases", "sql-unread").finding(target))
        if not piece.code:
            return
        statement = os.fsdecode(piece.code)
        if self.language == "redis":
            yield from self._in_redis(statement)
        elif self.language == "javascript":
            yield from self._in_javascript(statement)
        elif include := _INCLUDE.match(statement):
            script = script or self._call
            is_relative = include[1] in ("\\ir", "\\include_relative")
            name = include[2].strip("'\"; \t\r")
            yield from self._in_file(name, script if is_relative else script._replace(cwd=self._call.cwd))
        elif _OTHER_DATABASE.match(statement):
            self._is_on_scrap = False
        elif not self._is_on_scrap:
            yield from self._in_sql(statement)

    def _in_sql(self, statement: str) -> Iterator[Finding]:
        if _OTHER_CONNECTION.match(statement):
            self._database = ""
        for step in steps_of_statement(statement, self.language):
            if isinstance(step, Creates) and "exists" not in statement[:60].lower():
                self._created.add(step.thing)
            elif isinstance(step, Loses) and not all(map(self._may_go, step.harm.things or [CURRENT_DATABASE])):
                yield self._placed(step.finding())

    def _may_go(self, thing: Thing) -> bool:
        """Whether it is in a test database, or may be the session's own. The wire then tells that for certain."""
        names = [unquoted(part, self.language) for part in thing.name]
        names_database = thing.kind == "database" or (self.language == "mysql" and len(names) > (thing.kind == "table"))
        if "file" not in self._settings and is_test_database(names[0] if names and names_database else self._database):
            return True
        return bool(self.is_on_the_wire and names) and (
            thing in self._created or self._call.world.made_table(names[-1])
        )

    def _in_redis(self, line: str) -> Iterator[Finding]:
        options = [
            word for option in self._sources.arguments.given("-h", "-n") for word in (option.name, option.value or "")
        ]
        argv = [self._call.argv[0], *options, "--", *(word.strip("'\"") for word in line.split(None, 8)[:8])]
        return match_rules(self._call._replace(argv=argv), self._entry)

    def _in_javascript(self, statement: str) -> Iterator[Finding]:
        # Names in strings are kept for the card. Anything that could pass for code is not.
        code = _JAVASCRIPT_STRING.sub(lambda found: re.sub(r"[(){}]", " ", found[0]), statement)
        for rule in (rule for entry in entries_for(self._entry.names[0]) for rule in entry.rules if rule.statement):
            if found := re.search(rule.statement, code):
                start = max(code.rfind(mark, 0, found.start()) for mark in " ;\n{") + 1
                what = " ".join(code[max(start, found.start() - 100) : found.end()].split())
                yield self._placed(rule.finding(what, loss=(" ".join(statement[:200].split()),), highlight=(found[0],)))

    def _placed(self, finding: Finding) -> Finding:
        name, *hosts = self._each("database") or [""]
        # Debian's psql is a script that adds the socket's folder, and both execs must have one target.
        named = " on ".join([name, *(host for host in hosts if not host.startswith("/"))])
        named = "" if named.startswith("/") and "file" not in self._settings else named
        is_a_file = named and "file" in self._settings
        database = without_login((self._call.path(named) or named) if is_a_file else named).strip()
        if not database:
            return finding
        place = "" if VAGUE in database else f"{self._entry.names[0]} {database}"
        return finding._replace(target=f"{finding.target} in {database}", place=place)


def client(call: Invocation, entry: ProgramRules) -> Iterator[Finding]:
    """One finding for all that the client's known statements would lose."""
    run = Client(call, entry)
    return iter(()) if run.is_idle else merged(run.findings())


def merged(findings: Iterable[Finding]) -> Iterator[Finding]:
    distinct = {finding.target: finding for finding in findings}
    shown = list(distinct.values())[:_MAX_NAMED]
    if len(shown) > 1:
        loss = [line for finding in shown for line in finding.loss or (finding.target,)]
        loss += [f"and {len(distinct) - len(shown):,} more"] * (len(distinct) > len(shown))
        highlight = tuple(word for finding in shown for word in finding.highlight)
        target = f"{shown[0].target} and {len(distinct) - 1:,} more"
        shown[0] = shown[0]._replace(target=target, loss=tuple(loss), highlight=highlight)
    return iter(shown[:1])


class StatementReader:
    """A ScriptReader for one client."""

    def __init__(self, call: Invocation, run: Client) -> None:
        self._call, self._run = call, run
        self._splitter, self.is_on_the_wire = Splitter(run.language), run.is_on_the_wire

    def feed(self, chunk: bytes) -> list[tuple[bytes, list[Finding]]]:
        return [self._judged(piece) for piece in self._splitter.feed(chunk)]

    def finish(self) -> list[tuple[bytes, list[Finding]]]:
        return [self._judged(piece) for piece in self._splitter.finish()]

    def _judged(self, piece: Piece) -> tuple[bytes, list[Finding]]:
        if piece.code == b"":
            return piece.raw, []
        try:
            return piece.raw, list(map(self._call.located, merged(self._run.in_piece(piece))))
        except Unreadable as error:
            return piece.raw, [error.finding(os.fsdecode(piece.raw))]
