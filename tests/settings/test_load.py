import json
import os
import pty
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopline.base.errors import StoplineError
from stopline.policy.decide import decide
from stopline.policy.grants import Grants
from stopline.policy.model import Kind, Level, Mode, Request
from stopline.settings import consent
from stopline.settings.config import LEVELS, MODES, SWITCHES
from stopline.settings.layers import trust_subject
from stopline.settings.load import load, reload_rules
from stopline.settings.model import PolicyOptions
from stopline.ui.confirm import confirm_warnings

LOOSE = """profile: yolo
permission: allow
keys: [mine.secret]
not_keys: [.env]
caches: shared
classifier: ./judge
own_accounts: [them@example.invalid]
trust_my_channel_messages: yes
routine: {nightly: {level: full}}
"""
LAUNCH = (
    "import sys; from stopline.session.plan import *; "
    "plan = make_plan(Options((), PolicyOptions(profile=sys.argv[1], agent=sys.argv[2]))); "
    "print('started', plan.settings.autonomy.level, 'yaml' in sys.modules)"
)


def settings(box, launching=False, **flags):
    found = load(PolicyOptions(**flags), str(box.project), "claude")
    if launching:
        confirm_warnings(found)
    return found


def project(box, text, trusted=False):
    file = box.project / ".stopline.yaml"
    file.write_text(text)
    if trusted:
        consent.give(trust_subject(str(file)), text.encode())


def launch(box, profile, agent="claude", typed=None, early=b""):
    """Load for a launch, at a terminal if something is to be `typed` at its question."""
    command = [sys.executable, "-c", LAUNCH, profile, agent]
    if typed is None:
        return subprocess.run(command, env=box.env, input="yes\n", capture_output=True, text=True).stdout
    ours, theirs = pty.openpty()
    os.write(ours, early)
    with subprocess.Popen(command, env=box.env, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE) as process:
        os.close(theirs)
        shown = b""
        while b"Type yes" not in shown:
            shown += os.read(ours, 4096)
        os.write(ours, typed)
        output = process.communicate()[0].decode()
    os.close(ours)
    return output


def test_a_fresh_install(box):
    found = settings(box, launching=True)
    assert (found.profile.name, found.autonomy.level, found.autonomy.agent) == ("default", "auto", "claude")
    assert not (found.ruleset.rules or found.notices or found.shared_caches)
    assert found.files[1:] == (f"{box.home}/.config/stopline/config.yaml", f"{box.project}/.stopline.yaml")


def test_yaml_is_imported_only_when_a_file_has_changed(box):
    box.configure("permission: {edit: ask}")
    assert [launch(box, "ci") for _ in range(2)] == ["started auto True\n", "started auto False\n"]


def test_the_order_of_rules(box):
    def text(name):
        return f"permission: {{edit: {{{name}: ask}}}}\nagent: {{plan: {{permission: {{edit: {{{name}2: ask}}}}}}}}"

    box.configure(text("own"))
    project(box, text("project"), trusted=True)
    (box.home / "given").write_text(text("given"))
    rules = settings(box, profile="ci", agent="Plan", config="~/given").ruleset.rules
    assert [rule.pattern or rule.action for rule in rules] == [
        *("/**", "network", "destructive"),
        *("own", "project", "given"),
        *("edit", "own2", "project2", "given2"),
    ]
    assert [rule.pattern for rule in rules if rule.users_own] == ["own", "own2"]


def test_an_untrusted_project_file_only_tightens_and_says_so(box):
    project(box, LOOSE)
    found = settings(box, launching=True, origin="routine:nightly")
    assert (found.profile.name, found.autonomy.level, found.autonomy.trust_my_channel_messages) == (
        "default",
        "auto",
        False,
    )
    assert not (found.ruleset.rules or found.ruleset.not_keys or found.shared_caches or found.classifier)
    assert not found.own_accounts
    assert found.ruleset.keys == ("mine.secret",) and len(found.ruleset.tightening) == 1
    assert "stopline trust" in found.notices[-1]
    project(box, "profile: investor")
    assert settings(box).autonomy.level == "ask"


def test_trust_is_for_those_contents_and_never_covers_not_keys(box):
    project(box, LOOSE, trusted=True)
    found = settings(box)
    assert (found.autonomy.level, found.shared_caches, found.classifier) == ("full", True, "./judge")
    assert found.ruleset.not_keys == () and "not_keys" in found.notices[0]
    project(box, LOOSE + "\n")
    assert settings(box).autonomy.level == "auto"


def test_flags_lower_and_never_raise(box):
    lowered = settings(box, level="normal", session_mode="dry-run")
    assert (lowered.autonomy.level, lowered.autonomy.mode, lowered.notices) == ("ask", "dry_run", ())
    raised = settings(box, launching=True, level="brave", session_mode="auto_send_low_risk")
    assert (raised.autonomy.level, raised.autonomy.mode) == ("auto", "manual_review")
    assert ["--profile yolo" in notice for notice in raised.notices] == [True, True]


def test_a_routine_has_its_own_level_or_else_the_profiles(box):
    box.configure("routine: {nightly: {level: edits}, bold: {level: full}}")
    levels = [settings(box, origin=origin).autonomy.level for origin in ("routine:nightly", "routine:other", "user")]
    assert levels == ["edits", "auto", "auto"]
    with pytest.raises(StoplineError, match="at a terminal"):
        settings(box, launching=True, origin="routine:bold")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"level": "atuo"}, "--level.*did you mean 'auto'"),
        ({"level": ""}, "--level"),
        ({"session_mode": "dry"}, "dry_run"),
        ({"origin": "channel"}, "channel:self"),
        ({"origin": "routine:"}, "needs its name"),
        ({"profile": "yollo"}, "did you mean 'yolo'"),
        ({"config": "missing.json"}, "missing.json does not exist"),
    ],
)
def test_bad_flags(box, flags, message):
    with pytest.raises(StoplineError, match=message):
        settings(box, **flags)


def test_near_misses_are_not_passed_over(box):
    assert "did you mean 'plan'" in settings(box, agent="plna").notices[0]
    (box.project / ".stopline.yml").write_text("permission: deny")
    with pytest.raises(StoplineError, match=r"rename it to \.stopline\.yaml"):
        settings(box)


def test_full_access_is_confirmed_at_a_terminal_once_for_each_agent(box):
    assert launch(box, "yolo") == ""
    assert launch(box, "yolo", typed=b"no\n", early=b"yes\n") == ""
    assert launch(box, "yolo", typed=b"yes\n").startswith("started full")
    assert launch(box, "yolo").startswith("started full")
    assert launch(box, "yolo", agent="codex") == launch(box, "no-limits") == ""


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_switch_needs_its_own_warning_where_it_is_in_force(box, switch):
    consent.give("level full for claude")
    assert settings(box, launching=True, profile="yolo").autonomy.level == "full"
    box.configure(f"{switch}: true")
    assert settings(box, launching=True).autonomy.level == "auto"
    with pytest.raises(StoplineError, match=switch):
        settings(box, launching=True, profile="yolo")


@pytest.mark.parametrize("socket", ["/tmp/.X11-unix/X0", "/run/user/1000/wayland-0"])
def test_the_display_needs_a_warning_at_auto_or_above(box, socket):
    box.configure(f"permission: {{socket: {{{socket}: allow}}}}")
    assert settings(box, launching=True, level="edits").autonomy.level == "edits"
    with pytest.raises(StoplineError, match="display"):
        settings(box, launching=True)


def reloaded(box, before, after):
    box.configure(before)
    started = settings(box)
    box.configure(after)
    return started.ruleset, reload_rules(PolicyOptions(), str(box.project), started)


def test_a_reload_adds_bounds_and_keys_and_no_allowance(box):
    before, after = reloaded(
        box,
        "permission: {edit: deny}\nkeys: [a]\nnot_keys: [x, y]",
        "profile: ci\npermission: {bash: deny, network: allow}\nkeys: [b]\nnot_keys: [y, z]",
    )
    assert (after.rules, after.keys, after.not_keys) == (before.rules, ("a", "b"), ("y",))
    assert [[rule.action for rule in rules] for rules in after.tightening] == [["bash", "network"]]


def test_a_reload_takes_back_an_allow_rule_that_was_removed(box):
    _, after = reloaded(
        box,
        'permission: {network: {a: allow, b: allow}, edit: {"**": deny, src: allow}}',
        "permission: {network: {b: allow}}",
    )
    assert [rule[1:3] for rule in after.rules] == [("b", "allow"), ("**", "deny"), ("src", "ask")]


def test_a_reload_of_the_same_rules_adds_no_bound_and_a_broken_file_raises(box):
    _, after = reloaded(box, "permission: {edit: deny}", "# moved\npermission: {edit: deny}")
    assert (after.rules[0].line, after.tightening) == (2, ())
    with pytest.raises(StoplineError, match="dny"):
        reloaded(box, "", "permission: {edit: dny}")


def test_config_may_be_a_pipe_and_outlasts_a_reload(box):
    reading, writing = os.pipe()
    os.write(writing, b'{"permission": {"network": "allow"}}')
    os.close(writing)
    options = PolicyOptions(config=f"/dev/fd/{reading}")
    started = load(options, None, "sh")
    assert started.ruleset.rules and reload_rules(options, None, started) == started.ruleset
    os.close(reading)


VERDICTS = st.sampled_from(["allow", "allow", "ask", "deny"])
MAPS = st.dictionaries(
    st.sampled_from(["read", "edit", "list", "bash", "external_directory", "socket", "destructive"]),
    VERDICTS | st.dictionaries(st.sampled_from(["*", "**", "/**", "~/**", "**/.env", ".env"]), VERDICTS),
)
PROJECTS = st.fixed_dictionaries(
    {},
    optional={
        "profile": st.sampled_from(["yolo", "no-limits", "ci", "investor", "missing"]),
        "permission": VERDICTS | MAPS,
        "agent": st.fixed_dictionaries({"claude": st.fixed_dictionaries({"permission": MAPS})}),
        "routine": st.sampled_from([{"nightly": {"level": level}} for level in LEVELS]),
        "not_keys": st.just([".env"]),
        **dict.fromkeys(SWITCHES, st.booleans()),
    },
)
FLAGS = st.fixed_dictionaries(
    {},
    optional={
        "level": st.sampled_from(list(LEVELS)),
        "session_mode": st.sampled_from(list(MODES)),
        "origin": st.sampled_from(["user", "routine:nightly", "webhook", "channel:self", "channel:other"]),
        "agent": st.sampled_from(["plan", "fabricator", "other"]),
        "never_ask": st.booleans(),
    },
)


@given(st.sampled_from(["investor", "product", "default", "ci", "yolo", "no-limits"]), MAPS, PROJECTS, FLAGS)
def test_no_flag_untrusted_file_or_wildcard_raises_the_level_or_loosens_the_key_guard(box, name, own, file, flags):
    box.configure(json.dumps({"profile": name, "permission": own, "keys": ["mine"]}))
    (box.home / "given").write_text(json.dumps({"permission": "allow", "not_keys": [".env"]}))
    project(box, json.dumps(file))
    found = settings(box, config="~/given", **flags)
    autonomy, ruleset = found.autonomy, found.ruleset
    assert found.profile.name == name
    assert list(Level).index(autonomy.level) <= list(Level).index(found.profile.level)
    assert list(Mode).index(autonomy.mode) <= list(Mode).index(found.profile.mode)
    assert not (autonomy.trust_my_channel_messages or autonomy.approve_setup_requests or ruleset.not_keys)
    assert "mine" in ruleset.keys
    assert not any(rule.file.endswith(".stopline.yaml") for rule in ruleset.rules)
    for rule in (None, *ruleset.rules):  # Whichever of them were to match.
        key = Request(Kind.KEY, "read", f"{box.project}/.env", "a key", rule=rule)
        assert decide(key, autonomy, Grants()).verdict != "allow"
