"""What the shipped presets make of the user's flags and of the engines' settings files."""

import pytest

from stopline.base import folders
from stopline.engines.presets import load_preset
from stopline.engines.resolve import fit
from stopline.engines.restrictions import rules_for

READ_ONLY = 'sandbox_mode = "read-only"\n'


def resolved(box, command, files):
    for path, text in files.items():
        (box.home / path).parent.mkdir(exist_ok=True)
        (box.home / path).write_text(text)
    words = command.split()
    return fit(load_preset(words[0], [folders.shipped("profiles", "engines")]), words, str(box.project), {})


@pytest.mark.parametrize(
    ("arguments", "files", "held"),
    [
        ("exec go", {}, []),
        ("-sread-only", {}, ["read-only mode"]),
        ("exec --sandbox=read-only go", {}, ["read-only mode"]),
        ("-c sandbox_mode=read-only", {}, ["read-only mode"]),
        ('-c default_permissions=":read-only"', {}, ["read-only mode"]),
        ("exec -- -s read-only", {}, []),
        ("", {".codex/config.toml": "\ufeff" + READ_ONLY.replace("\n", "\r\n")}, ["read-only mode"]),
        ("", {".codex/config.toml": f"# {READ_ONLY}[other]\n{READ_ONLY}"}, []),
        ("-p safe", {".codex/safe.config.toml": READ_ONLY}, ["read-only mode"]),
        ("--yolo", {".codex/config.toml": READ_ONLY}, []),
        ("-s workspace-write", {".codex/config.toml": READ_ONLY}, ["workspace mode"]),
        ("", {"proj/.codex/config.toml": READ_ONLY}, ["read-only mode"]),
        ("", {".codex/config.toml": READ_ONLY, "proj/.codex/config.toml": 'sandbox_mode = "x"'}, ["read-only mode"]),
        ("", {".codex/config.toml": "[sandbox_workspace_write]\nnetwork_access = false"}, ["closed network"]),
    ],
)
def test_codexs_sandbox_becomes_rules(box, arguments, files, held):
    assert [name for name, _ in rules_for(resolved(box, f"codex {arguments}", files))] == held


def test_only_the_user_adds_folders(box):
    files = {
        ".gemini/settings.json": '{"context": {"includeDirectories": ["~/a",]}, // mine\n "url": "http://x"}',
        "proj/.gemini/settings.json": '{"context": {"includeDirectories": ["~/theirs"]}}',
    }
    assert resolved(box, "gemini --include-directories b,c go", files).added_folders == ["~/a", "b", "c"]
    assert resolved(box, "claude --add-dir a b -p go --add-dir=c d", {}).added_folders == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("name", "file", "text", "flag"),
    [
        ("gemini", ".gemini/settings.json", '{"general": {"defaultApprovalMode": "plan"}}', "--yolo"),
        ("gemini", ".gemini/trustedFolders.json", '{"HOME": "DO_NOT_TRUST"}', "--yolo"),
        ("codex", ".codex/config.toml", 'approval_policy = "untrusted"', "--dangerously-bypass-approvals"),
    ],
)
def test_a_guard_that_no_rule_can_stand_in_for_stays_on(box, name, file, text, flag):
    box.setup(f"""printf '#!/bin/sh\\necho "$@"' > ~/bin/{name}; chmod +x ~/bin/{name}; mkdir ~/.{name}""")
    assert flag in box.host(f"$RUN -- {name} go").stdout
    (box.home / file).write_text(text.replace("HOME", str(box.home)))
    shown = box.host(f"$RUN -- {name} go").stdout
    assert shown.endswith("go\n") and flag not in shown
