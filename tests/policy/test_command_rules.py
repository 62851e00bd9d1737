"""What the `bash` rules make of a line, and what a lasting answer about it would cover."""

import pytest

from stopline.base import data_cache
from stopline.policy.command_rules import command_request
from stopline.policy.decide import decide
from stopline.policy.grants import Grants
from stopline.policy.machine import MachinePaths
from stopline.policy.model import SHELL_SYNTAX, Autonomy, Kind, Level, Rule, Ruleset
from stopline.policy.policy import Policy, PolicyData
from stopline.settings.shipped import path_patterns

ASKING = Autonomy(Level.ASK)
RULES = {"git status *": "allow", "ls": "allow", "git push *": "deny", "make *": "ask"}


@pytest.fixture
def request_for(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    ruleset = Ruleset(tuple(Rule("bash", *each) for each in RULES.items()))
    data = PolicyData(path_patterns(), data_cache.on_demand("network.yaml"), tuple)
    policy = Policy(MachinePaths("/h", "/h/w"), ruleset, ASKING, data)

    def request(line, is_issued=True):
        commands = [each.split() for each in line.split(";")]
        return command_request(policy, line, commands, is_issued, has_syntax=";" in line)

    return request


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("git status", "allow"),
        ("git status -s; ls;", "allow"),
        ("ls -l", "ask"),
        ("git statusx", "ask"),
        ("git", "ask"),
        ("git stat", "ask"),
        ("ls; cat a", "ask"),
        ("ls; git push", "deny"),
        ("git -C . push", "deny"),
        ("git -c core.pager=x status", "ask"),
        ("hg -C . push", "ask"),
    ],
)
def test_a_line_is_allowed_only_if_each_command_is_named(request_for, line, verdict):
    assert decide(request_for(line), ASKING, Grants()).verdict == verdict


def test_beneath_an_issued_command_only_a_rule_asks(request_for):
    kinds = [request_for(line, is_issued=False).kind for line in ("make all", "ls", "cat a")]
    assert kinds == [Kind.COMMAND, Kind.FREE, Kind.FREE]


def test_a_lasting_answer_covers_a_program_only_if_the_line_is_just_that(request_for):
    plain, twice = request_for("/bin/cat a"), request_for("cat a; cat b")
    assert (plain.place, SHELL_SYNTAX in plain.traits) == ("cat", False)
    assert (twice.place, SHELL_SYNTAX in twice.traits) == ("", True)
