"""The order of hard stops, rules, guards and grants, and how far each answer reaches."""

import time

import pytest

from stopline.policy.decide import decide, gravest
from stopline.policy.grants import Grants, grants_for
from stopline.policy.model import (
    ABSTAINS,
    BROWSER,
    DISPLAY,
    DISPOSABLE,
    MCP,
    NAMED_BY_RULE,
    NEEDLESS,
    READ_ONLY,
    Asker,
    Autonomy,
    Effect,
    Grant,
    Kind,
    Level,
    Mode,
    Origin,
    Request,
    Rule,
)

USER = Autonomy(agent="claude")
NIGHTLY = USER._replace(origin=Origin.ROUTINE, routine="nightly")
CAT = Asker("cat", "/usr/bin/cat", "cat a", "/work", ((20, 1), (10, 1)))
CHILD = CAT._replace(lineage=((30, 1), *CAT.lineage))
SIBLING = Asker("head", "/usr/bin/head", "head a", "/work", ((21, 1), (10, 1)))
READ = Request(Kind.EXTERNAL, "read", "/data/notes/a", "outside", "/data/notes")
KEY = Request(Kind.KEY, "read", "/data/notes/.env", "a key", "/data/notes/.env")
DELETE = Request(Kind.STOP_LINE, "delete", "/data/notes/a", "outside", "/data/notes")
COMMAND = Request(Kind.COMMAND, "command", "git status", "a command", "git")
GUARDED = [Kind.KEY, Kind.STOP_LINE, Kind.PROTECTED, Kind.DESTRUCTIVE]


def verdict(request, grants=(), autonomy=USER, asker=CAT):
    return decide(request, autonomy, Grants(grants, time.time), lambda: asker).verdict


def answered(answer, request, autonomy=USER, asker=CAT):
    return grants_for(answer, request, asker, autonomy, time.time())


def later(monkeypatch, seconds):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + seconds)


def test_nothing_lifts_a_hard_stop():
    own = Request(Kind.OWN, "write", "/state", "its own", "/", Rule("edit", "/state", "allow", users_own=True))
    grants = [Grant(answer, Kind.OWN, "write", "/") for answer in ("once", "task", "always")]
    assert verdict(own, grants, Autonomy(Level.NO_LIMITS)) == "deny"


@pytest.mark.parametrize("kind", Kind)
def test_a_deny_rule_beats_every_level_and_grant(kind):
    rule = Rule("read", "**", "deny", "rules.json", 3)
    grants = [Grant("once", kind, "read", "/")]
    assert verdict(READ._replace(kind=kind, rule=rule), grants, Autonomy(Level.NO_LIMITS)) == "deny"
    assert verdict(READ._replace(kind=kind, tightening=(rule,)), grants, Autonomy(Level.NO_LIMITS)) == "deny"


def test_a_verdict_names_the_rule_with_its_file_and_line():
    request = READ._replace(rule=Rule("read", "/data/**", "allow", "rules.json", 3))
    assert decide(request, USER, Grants()).rule == 'read "/data/**": allow (rules.json:3)'


def test_a_rule_beats_the_level_and_a_grant_beats_an_ask_rule():
    asking = READ._replace(rule=Rule("read", None, "ask"))
    assert verdict(asking, autonomy=Autonomy(Level.FULL)) == "ask"
    assert verdict(asking, answered("task", READ)) == "allow"


def test_a_bound_tightens_and_never_loosens():
    allow, ask = Rule("read", "/**", "allow"), Rule("read", "/**", "ask")
    assert verdict(READ._replace(tightening=(allow,))) == "ask"
    assert verdict(READ._replace(rule=allow, tightening=(ask,))) == "ask"


@pytest.mark.parametrize("kind", GUARDED)
@pytest.mark.parametrize("action", ["bash", "read", "edit", "external_directory", "socket"])
@pytest.mark.parametrize("pattern", [None, "*", "/data/**"])
def test_no_wildcard_rule_lifts_a_guard(kind, action, pattern):
    assert verdict(READ._replace(kind=kind, rule=Rule(action, pattern, "allow", users_own=True))) == "ask"


@pytest.mark.parametrize("kind", GUARDED)
def test_a_guard_is_lifted_only_by_a_setting_of_its_own_kind(kind):
    def lifted(rule):
        return verdict(READ._replace(kind=kind, rule=rule)) == "allow"

    assert lifted(Rule("destructive", None, "allow")) == (kind is Kind.DESTRUCTIVE)
    assert lifted(Rule("edit", READ.target, "allow", users_own=True)) == (kind is Kind.PROTECTED)
    assert not lifted(Rule("edit", READ.target, "allow"))


@pytest.mark.parametrize("kind", GUARDED)
@pytest.mark.parametrize("answer", ["once", "task", "always"])
def test_a_grant_of_another_kind_lifts_no_guard(kind, answer):
    assert verdict(READ._replace(kind=kind), [Grant(answer, Kind.EXTERNAL, "read", "/data")]) == "ask"


@pytest.mark.parametrize("answer", ["always", "exact", "routine"])
def test_no_stored_grant_lifts_the_key_guard(answer):
    grant = Grant(answer, Kind.KEY, "read", KEY.target, routine="nightly", cwd=CAT.cwd)
    assert verdict(KEY, [grant], NIGHTLY) == "ask"


def test_once_covers_the_target_for_the_asker_and_its_children():
    grants = answered("once", READ)
    assert [verdict(READ, grants, asker=asker) for asker in (CAT, CHILD, SIBLING)] == ["allow", "allow", "ask"]
    assert verdict(READ._replace(target="/data/notes/b"), grants) == "ask"
    assert verdict(READ, grants, asker=CAT._replace(lineage=((20, 2),))) == "ask", "a reused pid"


def test_once_for_the_engine_lasts_ten_seconds(monkeypatch):
    grants = answered("once", READ, asker=CAT._replace(is_engine=True))
    assert verdict(READ, grants) == "allow"
    later(monkeypatch, 11)
    assert verdict(READ, grants) == "ask"


def test_task_covers_the_same_action_in_the_same_place_for_twelve_hours(monkeypatch):
    grants = answered("task", READ)
    others = {
        READ._replace(target="/data/notes/deep/b", place="/data/notes/deep"): "allow",
        READ._replace(target="/data/notes-2/b", place="/data/notes-2"): "ask",
        READ._replace(action="write"): "ask",
        DELETE: "ask",
        KEY: "ask",
    }
    later(monkeypatch, 12 * 3600 - 600)
    assert {request: verdict(request, grants, asker=SIBLING) for request in others} == others
    later(monkeypatch, 601)
    assert verdict(READ, grants, asker=SIBLING) == "ask"


def test_task_on_a_key_is_for_that_file_and_that_program():
    grants = answered("task", KEY)
    next_cat = CAT._replace(lineage=((40, 1),))
    assert verdict(KEY, grants, asker=next_cat) == "allow"
    assert verdict(KEY, grants, asker=SIBLING) == "ask"
    assert verdict(KEY._replace(target="/data/notes/.env.2", place="/data/notes/.env.2"), grants) == "ask"


@pytest.mark.parametrize("request_", [READ, DELETE])
def test_always_is_for_that_agent_and_not_for_unattended_sessions(request_):
    grants = answered("always", request_)
    answers = {origin: verdict(request_, grants, USER._replace(origin=origin), SIBLING) for origin in Origin}
    assert {origin for origin, answer in answers.items() if answer == "allow"} == {"user", "routine"}
    assert verdict(request_, grants, USER._replace(agent="codex"), SIBLING) == "ask"


def test_always_covers_the_program_and_exact_covers_the_command_in_its_folder():
    careful = USER._replace(level=Level.ASK)
    push = COMMAND._replace(target="git push")
    assert verdict(push, answered("always", COMMAND), careful, SIBLING) == "allow"
    exact = answered("exact", COMMAND)
    assert verdict(COMMAND, exact, careful, SIBLING) == "allow"
    assert verdict(push, exact, careful, SIBLING) == "ask"
    assert verdict(COMMAND, exact, careful, SIBLING._replace(cwd="/elsewhere")) == "ask"
    assert verdict(COMMAND, exact, careful._replace(agent="codex"), SIBLING) == "ask"


def test_a_routines_grant_is_that_routines_alone():
    grants = answered("routine", READ, NIGHTLY)
    autonomies = (NIGHTLY, NIGHTLY._replace(routine="weekly"), USER)
    assert [verdict(READ, grants, autonomy, SIBLING) for autonomy in autonomies] == ["allow", "ask", "ask"]


def test_a_refusal_holds_for_every_program_and_beats_a_grant():
    grants = [*answered("always", READ), *answered("deny", READ)]
    assert verdict(READ, grants, asker=SIBLING) == "deny"
    assert verdict(READ._replace(target="/data/notes/b"), grants, asker=SIBLING) == "allow"


def test_someone_elses_message_gets_no_grants_display_browser_or_mcp():
    stranger = Autonomy(Level.NO_LIMITS, origin=Origin.CHANNEL_OTHER, trust_my_channel_messages=True)
    assert verdict(READ, answered("task", READ), stranger, SIBLING) == "ask"
    for trait in (DISPLAY, BROWSER, MCP):
        assert verdict(READ._replace(traits=frozenset({trait})), answered("once", READ), stranger) == "deny"


def test_a_dry_run_raises_no_card_and_changes_and_sends_nothing():
    for level in Level:
        dry = Autonomy(level, Mode.DRY_RUN)
        assert "ask" not in {verdict(READ._replace(kind=kind), autonomy=dry) for kind in Kind}
        for kind, action in ((Kind.EDIT, "write"), (Kind.NETWORK, "connect"), (Kind.STOP_LINE, "pay")):
            assert verdict(READ._replace(kind=kind, action=action), autonomy=dry) == "deny"
        assert verdict(READ._replace(kind=Kind.FREE), autonomy=dry) == "allow"


def test_a_dry_run_lets_through_what_only_looks():
    tool, dry = Request(Kind.TOOL, "tool", "search", "a tool"), Autonomy(mode=Mode.DRY_RUN)
    assert verdict(tool._replace(traits=frozenset({READ_ONLY})), autonomy=dry) == "allow"
    assert verdict(tool._replace(kind=Kind.FREE), autonomy=dry) == "allow"
    assert verdict(tool, autonomy=dry) == "deny"


def test_a_refused_command_protects_what_it_would_have_destroyed_and_nothing_else():
    effects = (
        Effect(Kind.DESTRUCTIVE, "delete", "/work/src"),
        Effect(Kind.DESTRUCTIVE, "write", "/work/src"),
        Effect(Kind.EDIT, "delete", "/work/docs"),
        Effect(Kind.STOP_LINE, "delete", "*"),
    )
    refused = answered("deny", COMMAND._replace(kind=Kind.DESTRUCTIVE, effects=effects))
    by_hand = Request(Kind.EDIT, "delete", "/work/src/a", "an edit")
    assert verdict(by_hand, refused) == verdict(by_hand, refused[1:2]) == "deny"
    assert verdict(by_hand._replace(traits=frozenset({DISPOSABLE})), refused) == "allow"
    assert verdict(by_hand._replace(action="write"), refused) == "allow"
    assert verdict(by_hand._replace(target="/work/docs/a"), refused) == "allow"


def test_a_redacted_answer_is_no_real_read_until_one_is_approved():
    redacted = answered("redacted", KEY)
    for grants, wanted in ((redacted, "redacted"), ([*redacted, *answered("once", KEY)], "once")):
        assert decide(KEY, USER, Grants(grants, time.time), lambda: CAT).grant.answer == wanted


def test_once_is_for_the_file_that_was_shown_and_lasts_as_long_as_its_process(monkeypatch):
    grants = answered("once", KEY._replace(identity=(1, 1)))
    later(monkeypatch, 60)
    assert [verdict(KEY._replace(identity=(1, inode)), grants) for inode in (1, 2)] == ["allow", "ask"]


def test_an_answer_about_one_command_is_not_about_others():
    asking, other = NIGHTLY._replace(level=Level.ASK), COMMAND._replace(target="git push")
    for_routine = answered("routine", COMMAND, asking)
    assert [verdict(each, for_routine, asking, SIBLING) for each in (COMMAND, other)] == ["allow", "ask"]
    assert verdict(other, answered("once", COMMAND._replace(target="git")), asking) == "ask"
    assert (
        verdict(COMMAND._replace(target="/bin/rm", place=""), [Grant("task", Kind.COMMAND, "command", "/bin")], asking)
        == "ask"
    )
    beneath = [Grant("once", Kind.COMMAND, "command", "*")]
    named = other._replace(traits=frozenset({NAMED_BY_RULE}))
    assert [verdict(each, beneath, asking) for each in (other, named)] == ["allow", "ask"]


def test_a_verdict_says_what_asks_and_why():
    def said(request, autonomy=USER):
        return decide(request, autonomy, Grants())[1:4]

    rule = Rule("read", None, "ask")
    assert said(READ._replace(kind=Kind.FREE, rule=rule)) == (Kind.EXTERNAL, "a rule says to ask", str(rule))
    assert said(KEY._replace(rule=rule)) == (Kind.KEY, "a key", str(rule))
    assert said(READ) == (Kind.EXTERNAL, "outside", "level auto")


def test_a_warning_is_not_hidden_by_a_graver_part_that_has_none():
    parts = [READ._replace(kind=Kind.STOP_LINE), READ._replace(kind=Kind.DESTRUCTIVE)]
    levels = (Level.NO_LIMITS, Level.FULL)
    weighed = [(part, decide(part, Autonomy(level), Grants())) for part, level in zip(parts, levels, strict=True)]
    assert gravest(weighed)[0][1].warning


def test_what_is_needless_is_refused_only_in_place_of_a_card():
    needless = READ._replace(traits=frozenset({NEEDLESS}))
    assert (verdict(needless), verdict(needless, answered("always", READ))) == ("deny", "allow")


def test_no_level_sends_a_draft_that_the_gate_refuses():
    assert verdict(COMMAND._replace(traits=frozenset({ABSTAINS})), autonomy=Autonomy(Level.NO_LIMITS)) == "deny"


def test_a_rule_for_a_command_lifts_no_protection():
    rule = Rule("bash", "crontab -r", "allow", users_own=True)
    assert verdict(COMMAND._replace(kind=Kind.PROTECTED, rule=rule)) == "ask"


@pytest.mark.parametrize("kind", [Kind.STOP_LINE, Kind.DESTRUCTIVE])
def test_a_dry_run_holds_back_a_harmful_command_at_any_level(kind):
    dry = Autonomy(Level.NO_LIMITS, Mode.DRY_RUN)
    assert (verdict(COMMAND, autonomy=dry), verdict(COMMAND._replace(kind=kind), autonomy=dry)) == ("allow", "deny")
