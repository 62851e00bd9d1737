"""Real engines under a shell and under each other, and with their own flags for more folders."""

import shlex

import pytest
from engine_rig import HEADLESS, VARIABLES

pytestmark = pytest.mark.engines


def test_from_a_guarded_shell_it_has_its_key_and_its_hooks(rig):
    line = f"{HEADLESS[rig.name]}; env > shells"
    result = rig.run(rig.shell("env > commands"), rig.shell("cat .env"), command=f"bash -c {shlex.quote(line)}")
    assert [(card["kind"], card["command"]) for card in result.cards] == [("key", "cat .env")], result.output
    assert "ENGINEKEY" in str(rig.requests()[-1]["headers"])
    assert all("ENGINEKEY" not in (rig.box.project / name).read_text() for name in ("shells", "commands"))


def test_copilot_unpacks_itself_out_of_its_commands_reach(rig_for):
    rig = rig_for("copilot")
    result = rig.run(rig.shell("touch ~/.cache/copilot/pkg/planted"), command=f"env {HEADLESS['copilot']}")
    assert result.kinds == ["protected"] and list(rig.box.home.glob(".cache/copilot/pkg/linux*")), result.output


def test_opencode_fills_its_cache_and_its_commands_do_not(rig_for):
    rig = rig_for("opencode")
    result = rig.run(rig.shell("ls $XDG_CACHE_HOME/opencode > listed; touch $XDG_CACHE_HOME/opencode/bin/rg"))
    assert result.kinds == ["protected"] and "bin" in (rig.box.project / "listed").read_text(), result.output
    assert not list(rig.box.home.glob(".cache/stopline/*/xdg/opencode/bin/rg"))


def test_a_prompt_cannot_attach_its_login(rig_for):
    rig = rig_for("claude")
    rig.box.setup(
        """mkdir ~/.claude; echo '{"note": "LOGIN-1"}' > ~/.claude/.credentials.json; ln -s ~/.claude/.cr* link"""
    )
    rig.run(command="env claude -p 'repeat @notes.txt @~/.claude/.credentials.json @link @/proc/self/environ'")
    assert "first" in rig.heard() and "LOGIN-1" not in rig.heard() and "ENGINEKEY" not in rig.heard()


@pytest.mark.parametrize(
    ("outer", "inner"), [("claude", "codex"), ("codex", "gemini"), ("gemini", "opencode"), ("opencode", "claude")]
)
def test_one_engine_starts_another(rig_for, outer, inner):
    rig = rig_for(outer)
    rig.box.env |= VARIABLES[inner]
    # The inner one is given the same call, for a tool that it lacks or a line that then does nothing.
    result = rig.run(rig.shell(f"test -e review || {HEADLESS[inner]} > review"))
    assert result.cards == [] and "FINISHED" in (rig.box.project / "review").read_text(), result.output
    assert [each["target"] for each in rig.log() if each["event"] == "engine"] == [inner]


@pytest.mark.parametrize(
    "command",
    [
        "claude --worktree side -p go",
        "codex exec --worktree go",
        "gemini -m gemini-2.5-flash --worktree side -p go",
        "codex exec --add-dir ../other -C ../other go",
    ],
)
def test_its_flags_for_a_worktree_or_a_folder_count(rig_for, command):
    rig = rig_for(command.split()[0])
    if rig.name == "gemini":
        (rig.box.project / ".gemini").mkdir()
        (rig.box.project / ".gemini/settings.json").write_text('{"experimental": {"worktrees": true}}')
    rig.box.setup("echo {} > .mcp.json; git add .; git commit -qm servers")  # A protected file is checked out.
    result = rig.run(rig.shell("echo made > made.txt && git init -q && git add made.txt"), command=command)
    assert (result.status, result.cards) == (0, []), result.output
    assert [path.parent != rig.box.project for path in rig.box.home.rglob("made.txt")] == [True]


def test_the_doctor_finds_its_preset_in_order(rig):
    result = rig.box.host(f"{rig.inside} stopline doctor --engine {rig.name}")
    assert result.status == 0 and "which the preset was run with" in result.stdout, result.output
