"""Where each remembered answer stops."""

import pytest

from stopline.policy.grants import Grants, carrying_out, grants_for
from stopline.policy.matrix import choices
from stopline.policy.model import (
    ONE_REQUEST,
    REDACTABLE,
    USE,
    Asker,
    Autonomy,
    Effect,
    Grant,
    Kind,
    Origin,
    Request,
    Rule,
    Search,
)

HERE = Autonomy(agent="claude", project="/work")
WEBHOOK = HERE._replace(origin=Origin.WEBHOOK)
NIGHTLY = HERE._replace(origin=Origin.ROUTINE, routine="nightly")
CAT = Asker("cat", "/usr/bin/cat", "cat a", "/work", ((20, 1),))
OTHER = Asker("head", "/usr/bin/head", "head a", "/work", ((21, 1),))
TEAM = (Rule("read", None, "ask", teams=True),)
READ = Request(Kind.EXTERNAL, "read", "/data/a", "", "/data")
ENV = Request(Kind.KEY, "read", "/work/.env", "", "/work/.env", traits=frozenset({REDACTABLE}), siblings=".")
PEM = Request(Kind.KEY, "read", "/work/a.pem", "", "/work/a.pem")
TOKEN = Request(Kind.KEY, USE, "TOKEN at a.example", "", "TOKEN at a.example")
COMMAND = Request(Kind.COMMAND, "command", "git status", "", "git")


def covers(answer, asked, then=None, autonomy=HERE, later=None, asker=OTHER):
    """Whether cat's answer covers a request of another program's."""
    grants = Grants(grants_for(answer, asked, CAT, autonomy, 0), lambda: 1)
    return any(grants.covering(then or asked, later or autonomy, lambda: asker))


def test_project_holds_in_that_project_alone():
    assert covers("project", READ) and not covers("project", READ, later=HERE._replace(project="/other"))


@pytest.mark.parametrize(("answer", "asked"), [("project", READ), ("always", READ), ("placeholders", ENV)])
def test_a_stored_answer_holds_neither_against_the_team_nor_unattended(answer, asked):
    assert covers(answer, asked)
    assert not covers(answer, asked, asked._replace(tightening=TEAM)) and not covers(answer, asked, later=WEBHOOK)


def test_placeholders_are_stored_only_where_a_stored_answer_would_hold():
    cases = ((ENV, HERE), (ENV, WEBHOOK), (ENV._replace(tightening=TEAM), HERE))
    projects = [grants_for("placeholders", asked, CAT, autonomy, 0)[0].project for asked, autonomy in cases]
    assert projects == ["/work", "", ""]


def test_placeholders_cover_only_what_can_have_them():
    outside = ENV._replace(target="/data/.env", siblings="/data")
    assert not covers("placeholders", outside, PEM._replace(target="/data/a.pem"))
    assert grants_for("placeholders", PEM, CAT, HERE, 0) == []


@pytest.mark.parametrize("kind", [Kind.PROTECTED, Kind.DESTRUCTIVE])
def test_no_stored_answer_lifts_these_guards(kind):
    asked = READ._replace(kind=kind)
    assert covers("task", asked) and not covers("always", asked)


def test_exact_covers_nothing_beneath_and_routine_nothing_outside_it():
    assert covers("exact", READ) and not covers("exact", READ, READ._replace(target="/data/a/b"))
    assert covers("routine", READ, READ._replace(target="/data/b"), NIGHTLY)
    assert not covers("routine", READ, autonomy=NIGHTLY, later=NIGHTLY._replace(origin=Origin.USER))


def test_once_does_not_answer_for_the_next_request_on_the_wire():
    assert covers("once", READ, asker=CAT)
    assert not covers("once", READ._replace(traits=frozenset({ONE_REQUEST})), asker=CAT)


def test_once_for_nobody_in_particular_runs_out():
    assert grants_for("once", READ, Asker(), HERE, 0)[0].expires is not None


def test_a_lasting_yes_to_a_secret_covers_the_rest_of_its_request_and_no_more():
    second, host = TOKEN._replace(target="ID at a.example", place=""), Request(Kind.NETWORK, "connect", "a.example", "")
    asked = TOKEN._replace(effects=tuple(Effect(*each[:3]) for each in (second, host, READ)))
    assert [covers("project", asked, each) for each in (TOKEN, second, host, READ)] == [True, True, True, False]
    assert not covers("once", asked, second)
    assert not covers("project", READ._replace(effects=asked.effects), host)


@pytest.mark.parametrize(
    ("answer", "in_this_search", "in_another"),
    [
        ("once", ["once", "once"], []),
        ("task", ["once", "once"], []),
        ("redacted", ["redacted", "deny"], []),
        ("placeholders", ["placeholders", "deny"], ["placeholders", "deny"]),
        ("deny", ["deny", "deny"], ["deny", "deny"]),
    ],
)
def test_the_answer_to_a_search_gives_no_more_of_its_other_keys(answer, in_this_search, in_another):
    search = Search("/work", CAT.lineage[0])
    grants = Grants(grants_for(answer, ENV._replace(target="/work/a.env", search=search), CAT, HERE, 0), lambda: 1)

    def answers(asker):
        met = [each._replace(search=search) for each in (ENV, PEM)]
        return [grant.answer for each in met for grant in grants.for_its_search(each, HERE, lambda: asker)]

    assert (answers(CAT), answers(OTHER)) == (in_this_search, in_another)


def test_a_copy_that_the_first_key_cannot_have_gives_nothing_of_it():
    asked = PEM._replace(search=Search("/work", CAT.lineage[0]))
    assert not covers("redacted", asked, PEM, asker=CAT) and covers("once", asked, PEM, asker=CAT)


def test_only_a_yes_to_something_remote_is_carried_to_the_wire():
    remote = Request(Kind.STOP_LINE, "delete", "a bucket", "")
    others = [remote._replace(kind=Kind.DESTRUCTIVE), remote._replace(target="/data/a"), COMMAND]
    assert [each.target for each in carrying_out([remote])] == ["delete"] and not carrying_out(others)


def test_only_a_refused_delete_makes_each_change_be_judged():
    made = [Grant(answer, Kind.EDIT, action, "/a") for answer in ("deny", "once") for action in ("delete", "write")]
    assert [Grants([each]).refuses_changes for each in made] == [True, False, False, False]


@pytest.mark.parametrize(
    ("asked", "autonomy", "offered"),
    [
        (TOKEN, HERE, "task project always"),
        (READ._replace(tightening=TEAM), HERE, "task"),
        (READ._replace(tightening=(TEAM[0]._replace(teams=False),)), HERE, "task project always"),
        (READ._replace(tightening=(TEAM[0]._replace(verdict="allow"),)), HERE, "task project always"),
        (READ._replace(tightening=TEAM), NIGHTLY, ""),
        (READ._replace(place=""), NIGHTLY, ""),
        (COMMAND._replace(place=""), NIGHTLY, "exact routine"),
        (READ._replace(kind=Kind.SETUP), HERE, ""),
    ],
)
def test_the_lasting_answers_that_a_card_offers(asked, autonomy, offered):
    assert choices(asked, autonomy) == ("once", *offered.split(), "deny", "cancel")
