"""Splitting a program's arguments into options and operands, as getopt, cobra or Go's flag package would."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

_SWITCHED_OFF = frozenset({"false", "False", "none", "0"})


class Syntax(NamedTuple):
    names: dict[str, str]  # each spelling of an option, and its main one
    valued: frozenset[str]
    attached: frozenset[str]  # these take a value only in the same word, like mysql's -pSECRET
    style: str  # gnu: -abc is three options. abbreviated: also --rec for --recursive. words: -abc is --abc


@functools.cache
def syntax(options: str, style: str = "gnu") -> Syntax:
    """From a list such as `-f|--force -m|--message= -p=?`, where `=` marks a value and `=?` an attached one."""
    names, valued, attached = {}, set(), set()
    for group in options.split():
        spellings = group.rstrip("=?").split("|")
        names.update(dict.fromkeys(spellings, spellings[-1]))
        if group.endswith("="):
            valued.add(spellings[-1])
        elif group.endswith("=?"):
            attached.add(spellings[-1])
    return Syntax(names, frozenset(valued), frozenset(attached), style)


class Option(NamedTuple):
    name: str
    value: str | None
    word: str  # as it was typed


class Arguments(NamedTuple):
    syntax: Syntax
    options: list[Option]
    operands: list[str]
    doubtful: set[int]  # operands that follow an unknown option, and so may be its value
    dashes: int | None  # how many operands came before `--`

    def given(self, *names: str) -> list[Option]:
        wanted = {self.syntax.names.get(name, name) for name in names}
        return [option for option in self.options if option.name in wanted]

    def has(self, *names: str) -> bool:
        """Whether one of these options is on. The last of `--x`, `--no-x` and `--x=false` decides."""
        for name in names:
            negation = "--no-" + self.syntax.names.get(name, name)[2:]
            last = self.given(name, negation)[-1:]
            if last and last[0].name != negation and last[0].value not in _SWITCHED_OFF:
                return True
        return False

    def values(self, *names: str) -> list[str]:
        return [option.value for option in self.given(*names) if option.value is not None]

    def value(self, *names: str) -> str:
        return "".join(self.values(*names)[-1:])

    def words(self, *names: str) -> tuple[str, ...]:
        return tuple(option.word for option in self.given(*names))


def parse(words: Sequence[str], known: Syntax, own_operands: int | None = None) -> Arguments:
    """After `own_operands` operands, the next one starts another program's command, which is left as it is."""
    options: list[Option] = []
    operands: list[str] = []
    doubtful: set[int] = set()
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            return Arguments(known, options, [*operands, *remaining], doubtful, len(operands))
        if not word.startswith("-") or word == "-":
            operands.append(word)
            if own_operands is not None and len(operands) > own_operands:
                operands.extend(remaining)
            continue
        is_long = word.startswith("--") or known.style == "words"
        for name, value in [_long(word, known)] if is_long else _bundle(word, known):
            if value is None and name in known.valued:
                value = next(remaining, "")
            options.append(Option(name, value, word))
        if options[-1].value is None and options[-1].name not in known.names:
            doubtful.add(len(operands))
    return Arguments(known, options, operands, doubtful, None)


def _long(word: str, known: Syntax) -> tuple[str, str | None]:
    name, equals, value = word.partition("=")
    if known.style == "words":
        name = "--" + name.lstrip("-")
    elif known.style == "abbreviated" and name not in known.names:
        meanings = {main for spelling, main in known.names.items() if spelling.startswith(name)}
        name = meanings.pop() if len(meanings) == 1 else name
    return known.names.get(name, name), value if equals else None


def _bundle(word: str, known: Syntax) -> list[tuple[str, str | None]]:
    if word in known.names:
        return [(known.names[word], None)]
    found: list[tuple[str, str | None]] = []
    for end, letter in enumerate(word[1:], 2):
        name = known.names.get(f"-{letter}", f"-{letter}")
        if name == "--help" and word != "-help":  # The h of -auth or -Pghcr asks for no help.
            name = word
        if name in known.valued or name in known.attached or word[end : end + 1] == "=":
            return [*found, (name, word[end:].removeprefix("=") if word[end:] else None)]
        found.append((name, None))
    return found
