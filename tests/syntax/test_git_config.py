"""Our reading of git's settings, against git's own."""

import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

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


@settings(max_examples=400)
@given(files)
def test_a_file_that_passes_makes_git_run_nothing(content):
    if config_changes.adds_nothing_that_runs("git-config", b"", content):
        listed = subprocess.run(
            ["git", "config", "-f", "-", "-z", "--name-only", "-l"], input=content, capture_output=True
        )
        keys = listed.stdout.decode().split("\0")
        assert not [key for key in keys if key in ("core.pager", "core.editor") or key.startswith("filter.")]


@given(st.binary(max_size=200) | files)
def test_any_bytes_can_be_stripped_and_redacted(content):
    for style in ("git", "lines", "ssh", "netrc"):
        assert len(redaction.without_secrets(style, content)) <= len(content)
    assert all(line.endswith((b"=", b"]")) for line in redaction.redacted(content).splitlines())


def test_entries_are_read_as_git_reads_them():
    text = '[Remote "O\\"x"] URL = "a #b" c\\\n d ; note\n[a.B]\nflag\n'
    assert [entry[:2] for entry in git_config.entries(text)] == [('remote.O"x.url', "a #b c d"), ("a.b.flag", "")]


def test_a_registry_keeps_its_address_and_loses_its_login():
    original = (
        b"registry=https://me:SECRET@r.invalid/\n//r.invalid/:_authToken=SECRET\n_password = SECRET\nfund=false\n"
    )
    assert redaction.without_secrets("lines", original) == b"registry=https://r.invalid/\nfund=false\n"


def test_an_engines_settings_are_judged_by_what_changed():
    old = b'{"hooks": {"Stop": ["x"]}, "theme": "dark"}'
    assert config_changes.adds_nothing_that_runs("settings", old, b'{"hooks": {"Stop": ["x"]}, "mcpServers": {}}')
    assert not config_changes.adds_nothing_that_runs("settings", old, b'{"hooks": {"Stop": ["y"]}}')
    assert not config_changes.adds_nothing_that_runs("settings", b"", b'[mcp_servers.a]\ncommand = "x"')
    assert not config_changes.adds_nothing_that_runs("settings", old, b"{broken")
