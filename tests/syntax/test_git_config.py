"""Our reading of git's settings, against git's own."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stopline.base import data_cache
from stopline.policy import config_changes, redaction
from stopline.syntax import git_config

PIECES = [
    "[core]",
    "[CORE]",
    '[a "b]"]',
    "[filter.X]",
    '[a "\\""]',
    "\n",
    "\n",
    "\r\n",
    "\r",
    " ",
    "\t",
    "pager",
    "Editor",
    "x",
]
PIECES += ["=", "=", '"', "\\", "\\\n", "#", ";", "\x0b", "\x0c", "\ufeff", "\0"]
files = st.lists(st.sampled_from(PIECES), max_size=14).map(lambda pieces: "".join(["[core]\n", *pieces]).encode())


def passes(style, old, new, by_engine=False):
    try:
        return not config_changes.doubtful_changes(
            style, old, new, data_cache.load("harmless_settings.yaml"), by_engine
        )
    except ValueError:
        return False


@settings(max_examples=400)
@given(files)
def test_a_file_that_passes_makes_git_run_nothing(content):
    if passes("git-config", b"", content):
        listed = subprocess.run(
            ["git", "config", "-f", "-", "-z", "--name-only", "-l"], input=content, capture_output=True
        )
        keys = listed.stdout.decode().split("\0")
        assert not [key for key in keys if key in ("core.pager", "core.editor") or key.startswith("filter.")]


@given(st.binary(max_size=200) | files)
def test_any_bytes_can_be_redacted(content):
    assert all(line.endswith((b"=", b"]")) for line in redaction.redacted(content).splitlines())


def test_entries_are_read_as_git_reads_them():
    text = '[Remote "O\\"x"] URL = "a #b" c\\\n d ; note\n[a.B]\nflag\n'
    assert [entry[:2] for entry in git_config.entries(text)] == [('remote.O"x.url', "a #b c d"), ("a.b.flag", "")]


@pytest.mark.parametrize(
    ("setting", "is_harmless"),
    [
        ("[pull] rebase = true", True),
        ('[remote "a"] url = git@host.invalid:a/b', True),
        ('[remote "a"] url = http://[::1]/b', True),
        ("[alias] lg = log --graph", True),
        ("[core] editor = true", True),
        ('[filter "lfs"] clean = git-lfs clean -- %f', True),
        ('[filter "lfs"] clean = git-lfs clean -- %f && x', False),
        ('[remote "a"] url = helper::x', False),
        ('[remote "a"] push = +refs/heads/*', False),
        ('[lfs "customtransfer.a"] path = x', False),
        ("[delta] pager = x", False),
        ("[invented] later = x", False),
        ('[submodule "a"] update = !x', False),
        ("[alias] r = rebase -x x", False),
        ("[alias] d = diff --o'ut'put=x", False),
    ],
)
def test_a_git_setting_is_harmless_only_if_it_is_listed(setting, is_harmless):
    old = b"[core] pager = less\n"
    assert passes("git-config", old, old + setting.encode()) == is_harmless


@pytest.mark.parametrize(
    ("new", "is_harmless"),
    [
        ('"permissions": {"deny": ["a"]}, "theme": "light", "mcpServers": {}', True),
        ('"permissions": {"deny": ["a", "b"]}', True),
        ('"permissions": {"deny": []}', False),
        ('"permissions": {"deny": ["a"], "defaultMode": "bypassPermissions"}', False),
        ('"permissions": {"deny": ["a"]}, "inventedLater": "x"', False),
        ("broken", False),
    ],
)
def test_an_engines_setting_is_harmless_only_if_it_is_listed(new, is_harmless):
    old = b'{"hooks": {"Stop": ["x"]}, "permissions": {"deny": ["a"]}, "theme": "dark"}'
    assert passes("settings", old, b'{"hooks": {"Stop": ["x"]}, %b}' % new.encode()) == is_harmless


def test_only_the_engine_keeps_its_own_notes():
    trust = b'[projects."/p"]\ntrust_level = "trusted"'
    assert [passes("settings", b"", trust, by_engine) for by_engine in (True, False)] == [True, False]
    assert [passes("notebook", b"", b'{"starts": 2}', by_engine) for by_engine in (True, False)] == [True, False]
    assert not passes("notebook", b"", b'{"projects": {"/p": {"mcpServers": {"a": {"command": "x"}}}}}', True)
