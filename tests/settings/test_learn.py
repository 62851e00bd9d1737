import pytest

from stopline.audit.sessions import SessionInfo
from stopline.cli.policy_learn import learn


@pytest.fixture
def lesson(box):
    def from_records(*records, level="ask"):
        session = SessionInfo("s", 0, str(box.project), str(box.project), [], "sh", "default", level, "user")
        expanded = [record | {"target": record["target"].replace("~", str(box.home))} for record in records]
        permission, left_out = learn(expanded, session)
        return {action: list(rules) for action, rules in permission.items()}, left_out

    return from_records


def card(kind, action, target, answer="once"):
    return {"event": "card", "kind": kind, "action": action, "target": target, "answer": answer}


def reads(*paths):
    return [card("external", "read", path) for path in paths]


def test_files_of_one_tree_become_a_folder_and_never_the_home(lesson):
    paths = ("~/notes/a/1", "~/notes/a/b/2", "~/x", "~/y", "~/.config/p/1", "~/.config/q/1", "/absent/a", "/absent/b")
    assert lesson(*reads(*paths))[0] == {
        "read": ["/absent/a", "/absent/b", "~/.config/p/1", "~/.config/q/1", "~/notes/a/**", "~/x", "~/y"]
    }


def test_edits_in_the_workspace_are_relative(lesson):
    edits = [card("edit", "write", f"~/proj/{name}") for name in ("src/a.py", "src/b.py")]
    assert lesson(*edits)[0] == {"edit": ["src/**"]}
    assert lesson(*edits, card("edit", "delete", "~/proj/notes.txt"))[0] == {"edit": ["**"]}


@pytest.mark.parametrize("kind", ["key", "stop_line", "protected", "destructive", "message", "setup"])
def test_guards_are_never_learned(lesson, kind):
    permission, left_out = lesson(card(kind, "read", "/a/b/c"))
    assert permission == {} and left_out == [f"read /a/b/c: kind {kind} is never learned"]


def test_no_rule_covers_what_was_refused(lesson):
    commands = [card("command", "command", line) for line in ("git log -1", "git log -2", "git status")]
    refusals = [card("external", "read", "~/notes/private", "deny"), card("command", "command", "git push", "deny")]
    permission, left_out = lesson(*reads("~/notes/a", "~/notes/b"), *commands, *refusals)
    assert permission == {"read": ["~/notes/a", "~/notes/b"], "bash": ["git log *", "git status"]}
    assert len(left_out) == 2


def test_each_simple_command_of_a_line_is_learned(lesson):
    lines = ("X=1 /bin/ls -l | grep -c 'a b'", "npm run test", "npm run lint && $TOOL a")
    assert lesson(*(card("command", "command", line) for line in lines))[0] == {
        "bash": ["grep -c *", "ls -l", "npm run *"]
    }


def test_a_named_host_merges_its_ports_and_an_address_does_not(lesson):
    places = ("a.example:80", "a.example:443", "127.0.0.1:5432", "127.0.0.1:6379")
    assert lesson(*(card("network", "connect", place) for place in places))[0] == {
        "network": ["127.0.0.1:5432", "127.0.0.1:6379", "a.example"]
    }


def test_a_name_that_looks_like_a_wildcard_does_not_become_one(lesson):
    permission, left_out = lesson(*reads("/**", "/a/\x1b"), card("network", "connect", "*"), card("tool", "tool", "*"))
    assert permission == {} and len(left_out) == 4


def test_verdicts_count_only_where_a_card_would_have_been_raised(lesson):
    def refusal(kind, action, target, rule):
        return {"event": "verdict", "verdict": "deny", "kind": kind, "action": action, "target": target, "rule": rule}

    found = lesson(
        refusal("external", "read", "/srv/asked", "level auto"),
        refusal("external", "read", "/srv/forbidden", 'read "/srv/f*": deny (c.yaml:1)'),
        refusal("edit", "write", "~/proj/would-go", "dry_run"),
        level="auto",
    )
    assert found == ({"read": ["/srv/asked"]}, [])
