"""Which paths get which labels, on a machine that exists only here."""

import pytest

from stopline.policy.engine import OpenState
from stopline.policy.machine import MachinePaths
from stopline.policy.model import Rule, Ruleset
from stopline.policy.path_labels import PathLabeler, Zone, expand, in_each_work_folder, is_anchored
from stopline.settings.shipped import path_patterns

MACHINE = MachinePaths(
    "/h",
    "/h/w",
    added_folders=("/srv/added",),
    temp="/tmp/own",
    caches=("/h/cache",),
    toolchains=("/h/tool",),
    hook_folders=("checks",),
    runs_outside=("/h/cache/approver",),
    own_files=("/h/w/rules.yaml",),
    own_secrets=("/h/w/state",),
    links=(("/h/w/.env", "/h/w/linked"), ("/h/w/.env.example", "/h/w/sample"), ("/h/.ssh", "/h/w/dotfiles")),
    config_home="/srv/config",
    control_sockets=("/run/engine",),
    state_patterns=("/h/.agent",),
    open_state=OpenState(
        readable=("/h/.agent/skills",), scratch=("/h/.agent/tmp",), readable_if_new=("/h/.agent/new",)
    ),
)
RULES = Ruleset(
    (Rule("read", "hidden", "deny"), Rule("read", "shown", "allow"), Rule("edit", "fixed", "deny")),
    keys=("a.mine", "**/deep/b", "top/c"),
    not_keys=("lifted",),
)
# Each label, with paths that have it and paths that do not.
LABELS = {
    "key": (
        "/h/w/linked /h/w/dotfiles/work /srv/config/gh/hosts.yml /h/w/node_modules/p/.env /h/.agent/.env "
        "/h/x/a.mine /h/x/deep/b /h/w/top/c /srv/added/top/c /h/w/id_rsa",
        "/h/w/sample /h/w/.env.example /tmp/own/.env /h/cache/.env /h/w/node_modules/p/id_rsa /h/tool/id_rsa "
        "/h/w/x/top/c /h/.agent/tmp/.env",
    ),
    "guard": (
        "/h/w/checks/pre-push /h/cache/approver /h/.agent/a /h/.cargo/registry/a /srv/config/autostart/a",
        "/h/w/checks/a.py /tmp/own/.envrc /h/.agent/tmp/a /h/.gnupg/trustdb.gpg /h/w/.git/hooks/a.sample",
    ),
    "reads_freely": (
        "/h/w/a /h/w/shown /h/w/fixed /usr/a /h/.editorconfig /h/.agent/skills/a /h/.agent/tmp/a",
        "/h/a /h/w/hidden /h/w/.env /h/w/state/log /h/.agent/a /h/.python_history /etc/resolv.conf "
        "/h/w/certifi/cacert.pem",
    ),
    "is_plain": ("/h/w/a /h/w/shown /h/cache/a", "/h/w/fixed /h/w/rules.yaml /h/w/.envrc /h/w/config /usr/a"),
    "is_judged_by_contents": (
        "/h/w/a /h/a /tmp/a /h/w/dist/a",
        "/usr/a /tmp/own/a /h/w/node_modules/a /h/w/.tox/a /h/w/lifted /h/.editorconfig /h/w/rules.yaml /h/w/yarn.lock",
    ),
    "in_build_folder": ("/h/w/dist/a", "/h/w/.git/refs/heads/venv/a"),
    "readable_if_new": ("/h/.agent/new/a", "/h/.agent/a"),
    "listable": ("/h /tmp /srv /h/.cargo", "/h/other /srv/other"),
    "socket": ("/run/engine", "/run/other"),
    "cache_depth": ("/h/cache/a/b", "/h/w/a"),
}


@pytest.fixture
def labels(box):
    labeler = PathLabeler(MACHINE, RULES, path_patterns())
    return lambda path: labeler.match(path).summary


def test_each_label(labels):
    for name, (having, lacking) in LABELS.items():
        assert [path for path in f"{having} {lacking}".split() if getattr(labels(path), name)] == having.split(), name


def test_a_files_owner_gets_no_more_than_its_entry_says(labels):
    cached, read, own = (
        labels(path).for_its_owner()
        for path in ("/h/.cargo/registry/.env", "/h/.gnupg/gpg.conf", "/h/.gnupg/trustdb.gpg")
    )
    assert (cached.zone, cached.key, cached.is_plain) == (Zone.CACHE, None, True)
    assert (read.zone, read.quiet, own.zone) == (Zone.OUTSIDE, True, Zone.TEMP)


def test_a_build_folder_does_not_spare_gits_files(labels):
    spared = [not labels(f"/h/w/dist/{name}").as_rebuildable().protected for name in (".envrc", ".git/hooks/update")]
    assert spared == [True, False]


def test_a_users_patterns():
    assert [expand(each, MACHINE) for each in ("~", "$HOME/a", "a/", "/a/../b")] == ["/h", "/h/a", "/h/w/a/**", "/b"]
    assert expand("a", MACHINE._replace(workspace=None)) is None
    assert in_each_work_folder("../a", MACHINE) == {"/h/a"}
    assert [is_anchored(Rule("read", each, "allow")) for each in ("~/a", "**", None)] == [True, False, False]
