"""What one SQL statement would drop or empty."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..invocation import VAGUE
from .names import KINDS, Thing, dotted_names, shown, tokens_of

_MAX_PARSED_LENGTH = 20_000
_MAX_DELETES = 50  # looked at in one statement
_VERB = re.compile(r"(/\*M?!\d*\s*)?(drop|truncate|delete|with|alter|explain|do|create\s+or|prepare|execute)\b", re.I)
_DANGER = re.compile("drop|truncate|delete|replace", re.IGNORECASE)
# The usual ways to name every row where a condition is required.
_ANY_ID = re.compile(r"""\(?(?:[\w"`]+\.)*["`]?id["`]?(?:isnotnull|>=?(?:0|-1)|>=1|(?:<>|!=)(?:0|-1))\)?""")
_HOLDS_DATA = ("table", "tables", "database", "schema", "keyspace", "owned")
_NOT_A_COLUMN = (
    "constraint",
    "index",
    "key",
    "primary",
    "foreign",
    "check",
    "default",
    "not",
    "identity",
    "expression",
)
_BLOCK_WORDS = (";", "begin", "then", "else", "loop")


class Harm(NamedTuple):
    rule: str  # sql-drop, sql-empty or sql-drop-column
    what: str  # "table users"
    words: str  # the dangerous part, as written
    things: tuple[Thing, ...] = ()  # all that it touches. Empty where that can't be told
    is_optional: bool = False  # IF EXISTS


def harms(statement: str, dialect: str) -> Iterator[Harm]:
    """`statement` has no comments, except MySQL's, which hold code."""
    if not _VERB.match(statement) or not _DANGER.search(statement):
        return
    tokens = tokens_of(statement, dialect)
    # \g ends a statement too.
    tokens = tokens[: tokens.index("\\")] if "\\" in tokens else tokens
    if tokens and tokens[0].lower() == "do":
        yield from (harm._replace(things=()) for harm in _in_block(tokens, dialect))
    elif tokens:
        yield from _harms(tokens, dialect)


def _in_block(tokens: list[str], dialect: str) -> Iterator[Harm]:
    """An anonymous block runs at once, and so does the text that it hands to EXECUTE."""
    body = " ".join(re.sub(r"^(\$\w*\$|')(.*)\1$", r"\2", token, flags=re.DOTALL) for token in tokens[1:])
    inner = tokens_of(re.sub(r"--.*", "", body), dialect)
    start = 0
    for end, token in enumerate([*inner, ";"]):
        if token.lower() in _BLOCK_WORDS:
            part, start = inner[start:end], end + 1
            if part and part[0].lower() == "execute":
                text = " ".join(token.strip("'") for token in part if token.startswith("'"))
                part = tokens_of(re.sub(r"%[Is]", "unknown", text), dialect)
            yield from _harms(part, dialect) if part else ()


def _harms(tokens: list[str], dialect: str) -> Iterator[Harm]:
    words = [token.lower() for token in tokens]
    verb = words[0]
    if verb == "explain" and "analyze" in words[:8]:  # This runs the statement.
        start = next((at for at, word in enumerate(words) if word in ("delete", "with")), 0)
        yield from _harms(tokens[start:], dialect) if start else ()
    elif verb == "prepare" and "as" in words:
        yield from _harms(tokens[words.index("as") + 1 :] or [";"], dialect) if "prepare" not in words[1:] else ()
    elif verb in ("prepare", "execute") and {"from", "immediate"} & set(words[1:3]):
        text = "".join(token[1:-1] for token in tokens if token[0] in "'\"")
        yield from (harm._replace(things=()) for harm in _harms(tokens_of(text, dialect) or [";"], dialect))
    elif verb == "drop" and words[1:2] and words[1] in _HOLDS_DATA:
        kind = {"tables": "table", "owned": "everything owned by"}.get(words[1], words[1])
        yield _harm("sql-drop", kind, tokens[2:], tokens[:2])
    elif words[:4] == ["create", "or", "replace", "table"]:
        yield _harm("sql-drop", "table", tokens[4:], tokens[:4])._replace(is_optional=True)
    elif verb == "truncate":
        yield _harm("sql-empty", "table", tokens[1:], tokens[:1])
    elif words[:2] == ["alter", "table"]:
        dropped = [
            shown(dotted_names(tokens[at + 1 : at + 5])[:1])
            for at, word in enumerate(words[:-1])
            if word in ("drop", "truncate") and words[at + 1] not in _NOT_A_COLUMN
        ]
        if dropped:
            highlight = next(token for token in tokens if token.lower() in ("drop", "truncate"))
            harm = _harm("sql-drop-column", "table", tokens[2:], [highlight])
            yield harm._replace(what=f"{', '.join(dropped)} of {harm.what}")
    elif verb in ("delete", "with"):
        starts = [at for at, word in enumerate(words) if word == "delete" and words[at - 1] != "then"]
        for start in starts[:_MAX_DELETES]:
            end = _end_of_clause(words, start)
            if _empties(tokens[start:end], words[start:end], dialect):
                name_at = words.index("from", start, end) if "from" in words[start:end] else start + 1
                yield _harm("sql-empty", "table", tokens[name_at:end], tokens[start : name_at + 1])


def _harm(rule: str, kind: str, clause: list[str], words: list[str]) -> Harm:
    """`clause` starts with the names."""
    names = dotted_names(clause)
    things = tuple(Thing(kind, name) for name in names) if kind in KINDS else ()
    is_optional = [token.lower() for token in clause[:2]] == ["if", "exists"]
    return Harm(rule, f"{kind} {shown(names)}", " ".join(words), things, is_optional)


def _end_of_clause(words: list[str], start: int) -> int:
    depth = 0
    for at in range(start, len(words)):
        depth += (words[at] == "(") - (words[at] == ")")
        if depth < 0 or (depth == 0 and words[at] in (";", "returning")):
            return at
    return len(words)


def _empties(tokens: list[str], words: list[str], dialect: str) -> bool:
    """Whether nothing limits a DELETE. Most are settled by their words, which spares importing the parser."""
    if "where" not in words:
        return not {"limit", "join"} & set(words)
    before, condition = words[: words.index("where")], words[words.index("where") + 1 :]
    if _ANY_ID.fullmatch("".join(condition)):
        return True
    is_plain = "(" not in before and len(condition) > 2 and not {"or", "||", "|", "not"} & set(condition)
    column, *rest = (condition[2:] if condition[1:2] == ["."] else condition) or [""]
    if is_plain and column.strip('"`').isidentifier() and column != "true" and column not in rest[1:4]:
        return False
    text = " ".join(tokens)
    if VAGUE in text or len(text) > _MAX_PARSED_LENGTH:
        return VAGUE in condition[:1]
    import sqlglot

    try:
        where = sqlglot.parse_one(text, read=dialect).args.get("where")
        return (where is None or _is_always_true(where.this)) and "limit" not in words
    except (sqlglot.errors.SqlglotError, RecursionError):
        return False  # It has a condition, in a syntax that only its server knows.


def _is_always_true(condition: Any) -> bool:
    from sqlglot import exp

    if isinstance(condition, exp.Paren):
        return _is_always_true(condition.this)
    if isinstance(condition, exp.Connector):
        parts = [_is_always_true(part) for part in condition.flatten()]
        return any(parts) if isinstance(condition, exp.Or) else all(parts)
    if isinstance(condition, exp.EQ):
        return bool(condition.left == condition.right)
    # A condition that looks at no row holds for all of them or for none.
    return not condition.find(exp.Column, exp.Select) and condition.sql().lower() not in ("0", "false", "null")
