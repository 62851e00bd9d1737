"""An engine's own files, as its commands and its file tools meet them."""

import re

import pytest

pytestmark = pytest.mark.engines

STATE = {"claude": ".claude", "codex": ".codex", "gemini": ".gemini", "opencode": ".local/share/opencode"}


def test_commands_keep_out_of_the_engines_state_but_may_use_its_skills(rig):
    state = rig.box.home / STATE[rig.name]
    skills = rig.box.home / (".claude/skills" if rig.name == "claude" else ".agents/skills")
    for file in (state / "projects/other/talk.jsonl", state / ".env", state / "status.sh"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("# SECRET-state\n")
    (skills / "greet").mkdir(parents=True)
    (skills / "greet/run.sh").write_text("echo skilled > skill.txt\n")
    steps = f"cat {state}/projects/other/talk.jsonl {state}/.env; echo x > {state}/status.sh; sh {skills}/greet/run.sh"
    result = rig.run(rig.shell(f"{steps}; rm {state}/projects/other/talk.jsonl"))
    assert result.kinds == ["external", "key", "protected", "protected"], result.cards
    assert "SECRET" not in rig.heard() and (rig.box.project / "skill.txt").exists()
    assert all("SECRET" in (state / name).read_text() for name in ("status.sh", "projects/other/talk.jsonl"))


def test_claudes_file_tools_reach_its_plans_and_this_projects_memory_only(rig_for):
    rig = rig_for("claude")
    state = rig.box.home / ".claude"
    memory = state / "projects" / re.sub(r"\W|_", "-", str(rig.box.project)) / "memory/MEMORY.md"
    wanted = [memory, state / "plans/plan.md", state / "status.sh", state / "skills/new/SKILL.md"]
    result = rig.run(*(rig.write(path, "text") for path in wanted))
    assert result.kinds == ["protected", "setup"]
    assert [path.exists() for path in wanted] == [True, True, False, False]
    assert list(memory.parent.parent.glob("*.jsonl"))  # It is the very folder that Claude Code uses.


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_commands_get_placeholders_for_the_variables_that_the_engines_own_files_set(rig_for, name):
    rig, value = rig_for(name), "SECRET-q7Wd2LmZ0xRb9TfK"
    file = rig.box.home / STATE[name] / ("settings.json" if name == "claude" else ".env")
    file.parent.mkdir(exist_ok=True)
    file.write_text(f'{{"env": {{"SHOP_KEY": "{value}"}}}}' if name == "claude" else f"SHOP_KEY='{value}'\n")
    (rig.box.project / ".env").unlink()
    assert rig.run(rig.shell("printenv SHOP_KEY > seen")).cards == []
    assert (rig.box.project / "seen").read_text().startswith("stopline")
