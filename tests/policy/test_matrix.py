"""Every cell of level x origin x kind, and the answers on offer. The tables are the specification's, not the code's."""

from itertools import product

import pytest

from stopline.approval.card import Card
from stopline.policy.decide import decide
from stopline.policy.grants import Grants
from stopline.policy.matrix import choices
from stopline.policy.model import ALWAYS_ASKS, REDACTABLE, SHELL_SYNTAX, Autonomy, Kind, Level, Origin, Request

LEVELS = ["ask", "edits", "auto", "full", "no-limits"]
TABLE = """
    free         go    go    go    go    go     go
    edit         ask   go    go    go    go     go
    command      ask   ask   go    go    go     ask
    tool         ask   ask   go    go    go     ask
    external     ask   ask   ask   go    go     ask
    network      ask   ask   ask   go    go     ask
    socket       ask   ask   ask   go    go     ask
    signal       ask   ask   ask   go    go     ask
    destructive  ask   ask   ask   warn  go     ask
    protected    ask   ask   ask   ask   go     ask
    stop_line    ask   ask   ask   ask   go     ask
    key          ask   ask   ask   ask   ask    ask
    setup        ask   ask   ask   ask   ask    ask
    message      ask   ask   ask   ask   ask    ask
    own          deny  deny  deny  deny  deny   deny
"""
MATRIX = {
    kind: dict(zip([*LEVELS, "unattended"], cells, strict=True))
    for kind, *cells in map(str.split, TABLE.strip().splitlines())
}
UNATTENDED = ["webhook", "channel:self", "channel:other"]
ORIGINS = ["user", "routine", *UNATTENDED]

# Besides once, deny and cancel, for a card whose place is known: (the person's session, a routine's)
OFFERS = {
    "edit": ("task always", "always routine"),
    "command": ("task always exact", "always exact routine"),
    "tool": ("task always", "always routine"),
    "external": ("task always", "always routine"),
    "network": ("task always", "always routine"),
    "socket": ("task always", "always routine"),
    "signal": ("task always", "always routine"),
    "destructive": ("task", "routine"),
    "protected": ("task", "routine"),
    "stop_line": ("task always", "always routine"),
    "key": ("task", ""),
}


def request(kind, place="/place", traits=()):
    return Request(Kind(kind), "act", "/place/target", "a reason", place, traits=frozenset(traits))


def autonomy(level="auto", origin="user", **more):
    return Autonomy(Level(level), origin=Origin(origin), routine="nightly" * (origin == "routine"), **more)


def cell(kind, held, **more):
    verdict = decide(request(kind, **more), held, Grants())
    assert verdict.reason and verdict.rule and verdict.kind == kind
    return "warn" if verdict.warning else {"allow": "go"}.get(verdict.verdict, verdict.verdict)


def extras(card, held):
    offered = set(choices(card, held))
    assert {"once", "deny", "cancel"} <= offered
    return offered - {"once", "deny", "cancel"}


def test_the_tables_leave_nothing_out():
    assert (set(MATRIX), LEVELS, set(ORIGINS)) == (set(Kind), list(Level), set(Origin))


@pytest.mark.parametrize(("level", "origin"), list(product(LEVELS, ORIGINS)))
def test_every_cell(level, origin):
    expected = {kind: row["unattended" if origin in UNATTENDED else level] for kind, row in MATRIX.items()}
    assert {kind: cell(kind, autonomy(level, origin)) for kind in MATRIX} == expected
    refusing = {kind: "deny" if each == "ask" else each for kind, each in expected.items()}
    assert {kind: cell(kind, autonomy(level, origin, never_ask=True)) for kind in MATRIX} == refusing


@pytest.mark.parametrize(("level", "origin"), list(product(LEVELS, ORIGINS)))
def test_the_answers_that_each_cell_offers(level, origin):
    column = {"user": 0, "routine": 1}.get(origin)
    expected = {kind: set() if column is None else set(row[column].split()) for kind, row in OFFERS.items()}
    assert {kind: extras(request(kind), autonomy(level, origin)) for kind in OFFERS} == expected


@pytest.mark.parametrize(("level", "origin"), list(product(LEVELS, UNATTENDED)))
def test_trusting_my_channel_counts_only_for_my_channel_at_full_or_above(level, origin):
    held = autonomy(level, origin, trust_my_channel_messages=True)
    is_as_user = origin == "channel:self" and level in ("full", "no-limits")
    expected = {kind: row[level if is_as_user else "unattended"] for kind, row in MATRIX.items()}
    assert {kind: cell(kind, held) for kind in MATRIX} == expected
    assert ("task" in choices(request("stop_line"), held)) == is_as_user


@pytest.mark.parametrize(("level", "origin"), list(product(LEVELS, ORIGINS)))
def test_setup_requests_go_ahead_only_with_the_switch_at_full_or_above(level, origin):
    held = autonomy(level, origin, approve_setup_requests=True)
    goes = level in ("full", "no-limits") and origin not in UNATTENDED
    assert cell("setup", held) == ("go" if goes else "ask")
    assert cell("setup", held, traits=[ALWAYS_ASKS]) == "ask"


@pytest.mark.parametrize("kind", OFFERS)
def test_nothing_is_offered_for_a_place_that_is_unknown(kind):
    assert extras(request(kind, place=""), autonomy()) == ({"exact"} if kind == "command" else set())


def test_shell_syntax_is_offered_exact_but_not_always():
    offered = extras(request("command", traits=[SHELL_SYNTAX]), autonomy("ask"))
    assert "exact" in offered and "always" not in offered


@pytest.mark.parametrize("origin", ORIGINS)
def test_redacted_is_offered_for_a_name_value_file(origin):
    assert "redacted" in choices(request("key", traits=[REDACTABLE]), autonomy(origin=origin))


def test_an_approver_or_a_phone_is_never_offered_always_or_exact():
    card = Card(*"123456789", choices(request("command"), autonomy("ask")))
    assert set(card.for_remote().choices) == {"once", "task", "deny", "cancel"}
