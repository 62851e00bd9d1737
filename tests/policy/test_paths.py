"""The row, place and rule of each file action, on a machine that exists only here."""

import pytest

from stopline.policy.engine import OpenState
from stopline.policy.machine import MachinePaths
from stopline.policy.model import DISPLAY, DISPOSABLE, REDACTABLE, Autonomy, Kind, Mode, Rule, Ruleset
from stopline.policy.path_labels import GuardedPattern
from stopline.policy.paths import FileFacts, PathPolicy
from stopline.settings.shipped import path_patterns

MACHINE = MachinePaths(
    "/h",
    "/h/w",
    temp="/tmp/own",
    caches=("/h/deep/cache",),
    own_files=("/h/own/config",),
    own_secrets=("/h/state",),
    agent_sockets=("/run/agent",),
)
FACTS = {
    "new": {"exists": False},
    "folder": {"is_folder": True},
    "made": {"made": True},
    "secret": {"holds_secret": True},
    "disk": {"is_disk": True},
    "link": {"is_link": True, "exists": False},
    "alias": {"key_alias": GuardedPattern("a key", "/k")},
}


def policy(*rules, mode=Mode.MANUAL_REVIEW, **ruleset):
    return PathPolicy(MACHINE, Ruleset(rules, **ruleset), Autonomy(mode=mode), path_patterns())


def ask(paths, act):
    action, path, *facts = act.split()
    return paths.request(action, path, FileFacts(**{k: v for name in facts for k, v in FACTS[name].items()}))


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))  # for the cache of parsed patterns
        yield policy()


pytestmark = pytest.mark.usefixtures("usual")

ROWS = {
    Kind.FREE: """read /h/w/a; run /usr/bin/ls; read /h/.editorconfig; read /h folder; read /h/.npmrc; read /tmp/a made;
        write /tmp/own/a; write /tmp/a new; delete /tmp/a made; write /h/deep new folder; write /dev/null;
        write /h/deep/cache/a; read /h/w/.env folder; read /h/w/a.pem; write /tmp/own/.git link; read /h/w/.envrc;
        read /h/.curlrc""",
    Kind.EDIT: """write /h/w/.npmrc;
        write /h/w/a; delete /h/w/a; write /h/w/.env new; write /h/w/a link;
        write /h/w/.git/hooks new folder; delete /h/w/.git/config; delete /h/w/.git/hooks/pre-push made""",
    Kind.EXTERNAL: """read /h/a; run /h/.editorconfig; read /h/a folder; read /tmp; read /tmp/a; write /tmp/a;
        delete /tmp/a; write /h/a new; write /h/a new folder; write /h/deep new; write /h/deep folder;
        write /usr/bin/ls; read /h/own/config; write /etc/d folder""",
    Kind.STOP_LINE: "delete /h/a; delete /dev/null; write /dev/sda disk; delete /etc/hosts",
    Kind.PROTECTED: """write /h/w/.git/hooks/pre-push new; delete /h/w/.git/hooks/pre-push; write /etc/hosts;
        write /etc/d new folder; write /h/w/.vscode link""",
    Kind.KEY: """read /h/w/.env; write /h/w/.env; delete /h/w/.env; read /h/w/node_modules/p/.env; read /h/w/a alias;
        read /h/w/a.pem secret; read /h/.npmrc secret; write /h/.curlrc; write /h/.ssh/id_rsa new;
        delete /h/w/dist/.env; delete /h/w/node_modules/p/.env""",
    Kind.OWN: """read /h/state/log; write /h/own/config; delete /h/own/config; write /h/own link;
        write /h/own link alias""",
}


def test_each_act_has_its_row(usual):
    wanted = {act.strip(): kind for kind, acts in ROWS.items() for act in acts.split(";")}
    assert {act: ask(usual, act).kind for act in wanted} == wanted


def test_a_lasting_answer_covers_a_folder_but_never_a_home_or_a_keys_neighbours(usual):
    wanted = {
        "read /h/notes/a": "/h/notes",
        "read /h/notes folder": "/h/notes",
        "read /h/a": "/h/a",
        "read /tmp/a": "/tmp/a",
        "read /h/notes/.env": "/h/notes/.env",
        "write /etc/d/a": "/etc/d/a",
        "write /h/w/src/a": "/h/w",
        "read /h/w/src/a": "/h/w/src",
    }
    assert {act: ask(usual, act).place for act in wanted} == wanted


def test_what_is_disposable_or_can_be_redacted(usual):
    wanted = {
        "delete /tmp/own/a": {DISPOSABLE},
        "delete /h/w/a made": {DISPOSABLE},
        "write /h/w/a made new": set(),
        "delete /h/w/a": set(),
        "read /h/w/.env": {REDACTABLE},
        "write /h/w/.env": set(),
        "read /h/.ssh/id_rsa": set(),
    }
    assert {act: ask(usual, act).traits for act in wanted} == wanted


def test_a_dry_run_holds_back_caches_but_not_its_own_temp():
    dry = policy(mode=Mode.DRY_RUN)
    assert [ask(dry, f"write {path}").kind for path in ("/h/deep/cache/a", "/tmp/own/a")] == [Kind.EDIT, Kind.FREE]


def test_a_file_that_is_said_to_be_no_key_has_no_key_for_an_alias():
    assert ask(policy(not_keys=("a",)), "read /h/w/a alias").kind is Kind.FREE


def test_outside_only_a_rule_that_says_where_loosens():
    anywhere, there = Rule("read", None, "allow"), Rule("read", "/data/**", "allow")
    external, bound = Rule("external_directory", "/srv/**", "allow"), Rule("read", "/mnt/**", "allow")
    paths = policy(anywhere, there, external, tightening=((bound,),))
    governing = [ask(paths, f"read {path}").rule for path in ("/h/w/a", "/h/a", "/data/a", "/srv/a", "/mnt/a")]
    assert governing == [anywhere, None, there, external, None]
    assert ask(paths, "write /data/a").rule is None


def test_the_rule_that_names_a_path_governs_before_one_for_a_whole_action():
    named = Rule("read", "/data/a", "allow")
    assert ask(policy(named, Rule("external_directory", None, "ask")), "read /data/a").rule == named


def test_a_refusing_rule_binds_where_it_is_meant_to():
    no_edits, no_lists = Rule("edit", None, "deny"), Rule("list", "src", "deny")
    nothing_outside = Rule("external_directory", None, "deny")
    paths = policy(no_edits, no_lists, nothing_outside)
    wanted = {
        "write /h/w/a": {no_edits},
        "delete /h/a": {no_edits, nothing_outside},
        "write /tmp/a": {no_edits, nothing_outside},
        "write /tmp/a new": set(),
        "write /h/deep new folder": set(),
        "write /h/deep folder": {no_edits, nothing_outside},
        "read /h/w/src folder": {no_lists},
        "read /h/w/src": set(),
        "read /h/a": {nothing_outside},
    }
    assert {act: set(ask(paths, act).tightening) for act in wanted} == wanted


def test_each_socket_has_its_row(usual):
    wanted = {
        "/h/state/control": Kind.OWN,
        "/tmp/own/s": Kind.FREE,
        "/run/s": Kind.SOCKET,
        "@../tmp/own/s": Kind.SOCKET,
        "/run/agent": Kind.KEY,
        "/run/docker.sock": Kind.PROTECTED,
    }
    assert {name: usual.socket_request(name, False).kind for name in wanted} == wanted
    assert usual.socket_request("/run/s", True).kind is Kind.FREE
    displays = [
        DISPLAY in usual.socket_request(name, False).traits for name in ("@/tmp/.X11-unix/X0", "/run/docker.sock")
    ]
    assert displays == [True, False]
    own, bound = Rule("socket", "/run/s", "allow"), Rule("socket", "/run/*", "ask")
    ruled = policy(own, tightening=((bound, Rule("read", "/run/*", "deny")),)).socket_request("/run/s", False)
    assert (ruled.rule, ruled.tightening) == (own, (bound,))


def test_an_ordinary_name_needs_no_pattern_tried_on_it(usual):
    """A glob with too few letters at either end, such as `nx*`, is tried on every name, which slows every read."""
    folder = usual.labeler.match(f"{usual.layout.workspace}/src")
    folder.step("main.c")
    assert folder._clues.isdisjoint(("", "c", "py", "js"))


@pytest.mark.parametrize(
    ("act", "kind"),
    [
        ("read /h/.e/history", Kind.EXTERNAL),
        ("read /h/.e/history made", Kind.EXTERNAL),
        ("read /h/.e/snapshots/old", Kind.EXTERNAL),
        ("read /h/.e/snapshots/new made", Kind.FREE),
        ("read /h/.e/snapshots folder", Kind.FREE),
        ("write /h/.e/deep new folder", Kind.FREE),
        ("write /h/.e/deep new", Kind.PROTECTED),
        ("delete /h/.e/deep folder", Kind.PROTECTED),
        ("write /h/.e/plugins new folder", Kind.PROTECTED),
    ],
)
def test_what_a_command_may_do_in_its_engines_state(usual, act, kind):
    opened = OpenState(readable_if_new=("/h/.e/snapshots",), scratch=("/h/.e/deep/plans",))
    machine = MACHINE._replace(state_patterns=("/h/.e",), open_state=opened)
    assert ask(PathPolicy(machine, Ruleset(), Autonomy(), path_patterns()), act).kind is kind


@pytest.mark.parametrize(
    ("act", "kind"),
    [
        ("delete /h/.gnupg/S.gpg-agent made", Kind.FREE),
        ("delete /h/.gnupg/S.gpg-agent", Kind.KEY),
        ("delete /h/.ssh/id_ed25519 made", Kind.KEY),
    ],
)
def test_only_the_socket_of_an_agent_that_the_session_started_is_tidied_up(usual, act, kind):
    assert ask(usual, act).kind is kind


def test_a_key_in_a_build_folder_is_spared_only_among_packages(usual):
    def kind(path):
        return usual.request("delete", path, FileFacts(), usual.labels(path).as_rebuildable()).kind

    assert (kind("/h/w/node_modules/a/.env"), kind("/h/w/dist/.env")) == (Kind.EDIT, Kind.KEY)


def test_somebody_elses_file_is_not_disposable(usual):
    assert DISPOSABLE not in ask(usual, "delete /h/notes.txt").traits
