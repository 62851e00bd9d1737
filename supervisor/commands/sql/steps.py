"""What the statements of one query do to tables, schemas and databases, in their order."""

import functools
import itertools
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..model import Finding
from ..rules import shipped_rule
from .harms import Harm, harms
from .names import KINDS, Thing, dotted_names, tokens_of
from .splitter import Splitter

_MAX_REMEMBERED_BYTES = 4096
_MAX_SHOWN = 200
_PLAIN = re.compile(rb"\s*(?:select|insert|update|begin|commit|rollback|savepoint|release|show|fetch)\b", re.IGNORECASE)
_SELECT_INTO = re.compile(rb"\s*select\s[^(']*?\sinto\s", re.IGNORECASE)
_NAMING = re.compile(r"(/\*M?!\d*\s*)?(create|alter|rename|use|set|reset|select(?=[^(']*?\sinto\s))\b", re.IGNORECASE)
_CREATE_OPTIONS = ("or", "replace", "global", "local", "temp", "temporary", "unlogged")
_LOOKUP_SETTINGS = frozenset({"search_path", "schema", "role", "authorization", "all"})
# MySQL's server reads the semicolons in a routine's body as part of it.
_ROUTINE = re.compile(r"create\s[^(]{0,200}?\b(procedure|function|trigger|event)\b.*?\bbegin\b", re.I | re.DOTALL)
_END_OF_ROUTINE = re.compile(r"end\b", re.IGNORECASE)


class Loses(NamedTuple):
    harm: Harm
    statement: str  # its start

    def finding(self) -> Finding:
        harm = self.harm
        return shipped_rule("databases", harm.rule).finding(harm.what, loss=(self.statement,), highlight=(harm.words,))


class Creates(NamedTuple):
    thing: Thing


class Renames(NamedTuple):
    old: Thing
    new: Thing


class Enters(NamedTuple):
    """From here on, a bare name may stand for another table."""

    database: str = ""  # where that is known, as written


Step = Loses | Creates | Renames | Enters
TOO_LONG = Loses(Harm("sql-unread", "whatever a very long statement names", ""), "")


def steps_of_query(query: bytes, dialect: str) -> tuple[Step, ...]:
    """For all that a server is sent at once. One plain statement, as nearly all are, is not looked into."""
    is_single = not 0 <= query.find(b";") < len(query.rstrip(b"; \t\r\n"))
    if is_single and _PLAIN.match(query) and not _SELECT_INTO.match(query, 0, _MAX_REMEMBERED_BYTES):
        return ()
    return (_remembered if len(query) <= _MAX_REMEMBERED_BYTES else _parsed)(query, dialect)


def _parsed(query: bytes, dialect: str) -> tuple[Step, ...]:
    splitter, steps = Splitter(dialect, is_for_server=True), list[Step]()
    in_routine: list[Step] | None = None
    for code in (piece.code for piece in splitter.split(query)):
        statement = os.fsdecode(code or b"")
        if in_routine is not None and _END_OF_ROUTINE.match(statement):
            in_routine.clear()
        elif dialect == "mysql" and in_routine is None and _ROUTINE.match(statement):
            in_routine = []
        else:
            found = [TOO_LONG] if code is None else steps_of_statement(statement, dialect)
            (steps if in_routine is None else in_routine).extend(found)
    return (*steps, *(in_routine or ()))


_remembered = functools.lru_cache(512)(_parsed)


def steps_of_statement(statement: str, dialect: str) -> Iterator[Step]:
    for harm in harms(statement, dialect):
        yield Loses(harm, " ".join(statement[:_MAX_SHOWN].split()))
    if not _NAMING.match(statement):
        return
    tokens = tokens_of(statement, dialect)
    verb, *words = (token.lower() for token in tokens)
    if verb == "create":
        at = next((at for at, word in enumerate(words) if word not in _CREATE_OPTIONS), 0)
        if words[at:] and words[at] in KINDS:
            yield from (Creates(Thing(words[at], name)) for name in dotted_names(tokens[at + 2 :])[:1])
    elif verb == "select" and "into" in words:
        named = [token for token in tokens[words.index("into") + 2 :] if token.lower() not in _CREATE_OPTIONS]
        yield from (Creates(Thing("table", name)) for name in dotted_names(named)[:1] if dialect == "postgres")
    elif verb == "use":
        yield Enters("".join(tokens[1:2]))
    elif verb in ("set", "reset"):
        yield from [Enters()] if dialect == "postgres" and not _LOOKUP_SETTINGS.isdisjoint(words[:3]) else ()
    elif verb == "rename":
        for _, pair in itertools.groupby(tokens[2:], ",".__eq__):
            yield from _renaming("table", list(pair), "to")
    elif verb == "alter" and words and words[0] in KINDS:
        yield from _renaming(words[0], tokens[2:], "rename")
        yield from _moving(tokens[2:]) if words[0] == "table" else ()


def _moving(tokens: list[str]) -> Iterator[Renames]:
    """Into a schema, or under another table. It would be dropped with that."""
    for at, (before, word) in enumerate(itertools.pairwise(map(str.lower, tokens)), 2):
        if (before, word) in (("set", "schema"), ("attach", "partition")) or (word == "inherit" and before != "no"):
            for own, other in zip(dotted_names(tokens)[:1], dotted_names(tokens[at:]), strict=False):
                old, new = {"schema": (own, (*other, own[-1])), "partition": (other, own)}.get(word, (own, other))
                yield Renames(Thing("table", old), Thing("table", new))


def _renaming(kind: str, tokens: list[str], keyword: str) -> Iterator[Renames]:
    words = [token.lower() for token in tokens]
    if keyword not in words:
        return
    at = words.index(keyword) + 1
    at += words[at : at + 1] in (["to"], ["as"])
    if "to" not in words[at:]:  # or it is a column or an index that is renamed
        for old, new in zip(dotted_names(tokens)[:1], dotted_names(tokens[at:]), strict=False):
            yield Renames(Thing(kind, old), Thing(kind, new))
