"""Which changes to a settings file could make something run outside."""

import json

import pytest

from stopline.base import data_cache
from stopline.policy.config_changes import doubtful_changes, new_local_remotes


@pytest.fixture
def doubts(box):
    harmless = data_cache.load("harmless_settings.yaml")

    def keys(style, old, new, by_engine=False):
        old, new = (each.encode() if isinstance(each, str) else json.dumps(each).encode() for each in (old, new))
        return sorted({key for key, _ in doubtful_changes(style, old, new, harmless, by_engine)})

    return keys


def test_an_engines_settings(doubts):
    assert doubts("settings", {"model": "a"}, {"model": "b", "ui": {"hideTips": True, "width": 0.5}}) == []
    assert doubts("settings", "model = 'a'", "model = 'b'\n[tui]\nanimations = false") == []
    assert doubts("settings", "", "[mcp_servers.a]\ncommand = 'x'") == ["mcp_servers.a.command"]
    assert doubts("settings", {}, {"ui": {"statusLine": "x"}}) == ["ui.statusLine"]
    assert doubts("settings", {}, {"enableAllProjectMcpServers": True}) == ["enableAllProjectMcpServers"]
    assert doubts("settings", {"sandbox": {"enabled": True}}, {}) == ["sandbox.enabled"]
    assert doubts("settings", {"notify": ["echo", "x"]}, {"notify": ["x", "echo"]}) == ["notify"]


def test_a_list_that_forbids_may_only_grow(doubts):
    short, long = ({"permissions": {"deny": names}} for names in (["a"], ["a", "b"]))
    assert (doubts("settings", short, long), doubts("settings", long, short)) == ([], ["permissions.deny"])


def test_only_the_engine_keeps_its_own_notes(doubts):
    notes = {"ide": {"seen": "yes"}, "numStartups": 3, "mcpServers": {"a": {"command": "x"}}}
    everything = ["ide.seen", "mcpServers.a.command", "numStartups"]
    assert doubts("settings", {}, notes) == doubts("notebook", {}, notes) == everything
    assert doubts("settings", {}, notes, by_engine=True) == everything[1:]
    assert doubts("notebook", {}, notes, by_engine=True) == ["mcpServers.a.command"]


def test_gits_settings(doubts):
    harmless = "[core]\npager = less\n[alias]\nl = log -3\n[user]\nname = a::b"
    assert doubts("git-config", "[core]\nfsmonitor = x", harmless) == []
    harmful = "[core]\npager = less; x\neditor = vi x\n[alias]\nl = log --o'u'tput=x\n[remote \"a\"]\nurl = ext::x"
    assert doubts("git-config", "", harmful) == ["alias.l", "core.editor", "remote.a.url"]


def test_which_remotes_are_paths():
    urls = ["../a:b", "file:///c", "https://example.test/d", "example.test:e"]
    new = "[user]\nname = f\n" + "".join(f'[remote "{at}"]\nurl = {url}\n' for at, url in enumerate(urls))
    assert new_local_remotes(b"", new.encode()) == [("remote.0.url", "../a:b"), ("remote.1.url", "/c")]
