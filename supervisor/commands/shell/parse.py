"""Parsing a shell line with tree-sitter, and making up for where its grammar differs from bash."""

import os
import re
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from ..invocation import Unreadable

MAX_LINE_BYTES = 1 << 20
MAX_NESTING = 48
_BASH = Language(tree_sitter_bash.language())
_OPERATORS = ("&&", "||", "|", "|&")
_BLANK = "\ufdd1"  # stands for an escaped blank, which the grammar would take for a gap between words
_WORD = rb"""(?:"[^"\n]{0,999}"|'[^'\n]{0,999}'|[^\s;&|<>()"']){1,999}"""
_OUTPUTS = rb"((?: {1,9}(?:\d?>[>&]?|&>>?) ?%s){1,9})" % _WORD
_HERE = rb"(<<-? ?['\"]?\w{1,99}['\"]?)"
# Valid forms that the grammar lacks, each with one that runs the same commands. They are tried only after an error.
_RESPELLINGS = (
    (_HERE + _OUTPUTS, rb" \2 \1 "),  # <<EOF 2>&1 | tail
    (_HERE + rb" *;(?= *\w)", rb"\1 &&"),
    (_HERE + rb" *[;&] *\n", rb"\1\n"),
    (_OUTPUTS + rb" *(<<< ?%s)" % _WORD, rb" \2 \1"),
    (rb"<>", rb">>"),
    (
        rb"((?:^|[\n;&|({]|\b(?:then|do|else)) {0,99}\w+=(?:\"?\$\(.{0,999}?\)\"?|%s)?)%s(?= *(?:[;&|)\n]|\Z))"
        % (_WORD, _OUTPUTS),
        rb"\1; : \2",
    ),  # x=$(a) 2>log
)


class ChainStep(NamedTuple):
    operator: str  # what joins it to the step before
    node: Node
    redirects: list[Node]


def parse_line(line: str) -> Node:
    if len(os.fsencode(line)) > MAX_LINE_BYTES:
        raise Unreadable(f"it is longer than {MAX_LINE_BYTES:,} bytes")
    encoded = os.fsencode(re.sub(r"\\[\\ ]", lambda found: found[0].replace(" ", _BLANK), line))
    root = Parser(_BASH).parse(encoded).root_node
    for pattern, replacement in _RESPELLINGS:
        if root.has_error and (respelt := re.sub(pattern, replacement, encoded)) != encoded:
            encoded = respelt
            root = Parser(_BASH).parse(encoded).root_node
    return root


def source(node: Node) -> str:
    return restored(node.text or b"")


def restored(parsed: bytes) -> str:
    return os.fsdecode(parsed).replace(f"\\{_BLANK}", "\\ ")


def steps_of(root: Node) -> list[ChainStep]:
    """A list or pipeline, flat, with each redirection on the command that bash gives it to."""
    steps: list[ChainStep] = []
    operator = ""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type in ("list", "pipeline", "redirected_statement"):
            pending += reversed(node.children)
        elif node.type in _OPERATORS:
            operator = node.type
        elif node.type.endswith("_redirect") and steps and not operator:
            steps[-1].redirects.append(node)
            # What follows a here-document's name on its line sits inside the redirection.
            tail = [child for child in node.children if child.type in (*_OPERATORS, "pipeline")]
            right = [child for child in node.children_by_field_name("right") if child not in tail]
            pending += reversed([*tail, *right])
        elif node.is_named and node.type != "comment":
            steps.append(ChainStep(operator if steps else "", node, []))
            operator = ""
    return steps
