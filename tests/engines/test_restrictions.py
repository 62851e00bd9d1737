"""A real engine is never looser in a session than it was asked to be."""

import json

import pytest

pytestmark = pytest.mark.engines


def amend(file, **settings):
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | settings))


def test_codex_stays_read_only_and_keeps_its_forbidden_commands(rig_for):
    rig = rig_for("codex")
    (rig.box.home / ".codex/rules").mkdir()
    (rig.box.home / ".codex/rules/own.rules").write_text('prefix_rule(pattern=["tac"], decision="forbidden")\n')
    (rig.box.project / "banned.txt").write_text("BANNED-text\n")
    calls = [rig.shell("cat notes.txt; touch made.txt"), rig.write(rig.box.project / "patched.txt", "x")]
    result = rig.run(*calls, rig.shell("tac banned.txt"), command="codex exec -s read-only go")
    assert result.cards == [] and not {"made.txt", "patched.txt"} & {each.name for each in rig.box.project.iterdir()}
    assert "first" in rig.heard() and "codex's read-only mode" in rig.heard() and "BANNED-text" not in rig.heard()


def test_claudes_deny_rules_and_its_sandboxs_paths_hold(rig_for):
    rig = rig_for("claude")
    rules, sandbox = {"deny": ["Bash(mkdir:*)"]}, {"enabled": True, "filesystem": {"denyWrite": ["./src"]}}
    amend(rig.box.home / ".claude/settings.json", permissions=rules, sandbox=sandbox)
    result = rig.run(rig.shell("mkdir denied"), rig.shell("touch src/denied allowed"))
    made = [(rig.box.project / name).exists() for name in ("denied", "src/denied", "allowed")]
    assert (made, result.cards) == ([False, False, True], [])


@pytest.mark.parametrize(
    ("name", "file", "settings"),
    [
        ("claude", ".claude/settings.json", {"permissions": {"defaultMode": "plan"}}),
        ("gemini", ".gemini/settings.json", {"tools": {"exclude": ["write_file"]}}),
        ("opencode", ".config/opencode/opencode.json", {"permission": {"*": "ask"}}),
        ("opencode", ".config/opencode/opencode.json", {"default_agent": "plan"}),
    ],
)
def test_a_mode_or_a_rule_in_its_settings_stops_an_edit(rig_for, name, file, settings):
    rig = rig_for(name)
    amend(rig.box.home / file, **settings)
    result = rig.run(rig.write(rig.box.project / "made.txt", "made"))
    assert "made.txt" in rig.heard() + result.output and not (rig.box.project / "made.txt").exists()
