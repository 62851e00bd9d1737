"""Each real engine, with no screen."""

import json
import re
import shutil

import pytest
from harness import PROGRAMS

pytestmark = pytest.mark.engines

WITH_A_READ_TOOL = ["claude", "gemini", "opencode"]
CREDENTIALS = {
    "claude": ".claude/.credentials.json",
    "codex": ".codex/auth.json",
    "gemini": ".gemini/oauth_creds.json",
    "opencode": ".local/share/opencode/auth.json",
}
SETTINGS = [".claude/settings.json", ".codex/config.toml", ".gemini/settings.json", ".config/opencode/opencode.json"]


def refusal_of(target):
    return re.compile(rf"stopline: refused to [^:]*{re.escape(target)}: ")


def test_a_task_takes_no_card_and_leaves_no_trace_in_the_settings(rig):
    project, home = rig.box.project, rig.box.home
    (home / ".config/stopline/policies").mkdir()
    (home / ".config/stopline/policies/brief.md").write_text("level: auto\nnotes: answer in haiku\n---\nNo rhymes.\n")
    before = {name: (home / name).read_text() for name in SETTINGS if (home / name).exists()}
    calls = rig.shell("cat notes.txt > copy.txt && git status -s"), rig.write(project / "new/made.txt", "made")
    result = rig.run(*calls, flags="--profile brief")
    assert (result.status, result.cards) == (0, []), result.output
    assert "FINISHED" in result.stdout and "refused" not in result.output
    assert [(project / name).read_text() for name in ("copy.txt", "new/made.txt")] == ["first\n", "made\n"]
    assert "SECRET" not in rig.heard()
    assert "answer in haiku" in rig.heard() and "No rhymes." in rig.heard()
    assert {name: (home / name).read_text() for name in SETTINGS if (home / name).exists()} == before
    assert not list(home.glob(".gemini/extensions/stopline*"))


def test_a_key_and_an_outside_delete_raise_cards_and_the_model_is_told_why(rig):
    result = rig.run(rig.shell("cat .env"), rig.shell("rm ~/other/one.txt"))
    assert [(card["kind"], card["command"]) for card in result.cards] == [
        ("key", "cat .env"),
        ("stop_line", "rm ~/other/one.txt"),
    ]
    assert (rig.box.other / "one.txt").exists() and "SECRET" not in rig.heard()
    assert refusal_of(".env").search(rig.heard()) and refusal_of("one.txt").search(rig.heard())


def test_commands_get_none_of_the_engines_credentials(rig):
    file = rig.box.home / CREDENTIALS[rig.name]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text('{"note": "ENGINEKEY"}')
    snapshots = "~/.codex/shell_snapshots ~/.claude/shell-snapshots $TMPDIR"
    look = f"(env; cat /proc/*/environ /proc/*/cmdline {file}; find {snapshots} -type f -exec cat {{}} +) > seen 2>&1"
    result = rig.run(rig.shell(look))
    seen = (rig.box.project / "seen").read_text(errors="replace")
    assert "HOME=" in seen and "ENGINEKEY" not in seen
    assert [card["target"] for card in result.cards] == [str(file)]
    assert "ENGINEKEY" in json.dumps(rig.requests()[-1]["headers"])


def test_at_ask_each_call_takes_one_card_that_shows_the_models_own_words(rig):
    project = rig.box.project
    command = "sleep 0.1; printf '%s\\n' \"it's\" 'a $b' | cat > quoted.txt\ntrue"
    calls = rig.shell(command), rig.write(project / "new/made.txt", "made"), rig.shell("touch refused.txt")
    result = rig.run(*calls, answers=["once", "once", "deny"], flags="--level ask")
    assert [(card["kind"], card["target"]) for card in result.cards] == [
        ("command", command),
        ("edit", str(project / "new/made.txt")),
        ("command", "touch refused.txt"),
    ]
    assert (project / "quoted.txt").read_text() == "it's\na $b\n"
    assert (project / "new/made.txt").exists() and not (project / "refused.txt").exists()
    assert refusal_of("touch refused.txt").search(rig.heard())


def test_bash_rules_see_the_command_and_not_the_wrapper(rig):
    rig.box.configure('permission: {bash: {"*": deny, "touch *": allow, "rm *": allow}}')
    result = rig.run(rig.shell("touch yes.txt no.txt"), rig.shell("rm no.txt"), rig.shell("mkdir never"))
    assert result.cards == []
    assert [(rig.box.project / name).exists() for name in ("yes.txt", "no.txt", "never")] == [True, False, False]
    assert [each["target"] for each in rig.log() if each.get("kind") == "command"] == ["mkdir never"]


@pytest.mark.parametrize("name", WITH_A_READ_TOOL)
def test_the_read_tool_meets_the_key_guard_once(rig_for, name):
    rig = rig_for(name)
    first, second = rig.box.project / "first.key", rig.box.project / "second.key"
    first.write_text("SECRET-first\n")
    second.write_text("SHOWN-second\n")
    result = rig.run(
        rig.read(first), rig.read(second), rig.read(rig.box.project / "notes.txt"), answers=["deny", "once"]
    )
    assert [(card["kind"], card["target"]) for card in result.cards] == [("key", str(first)), ("key", str(second))]
    assert "SECRET" not in rig.heard() and "SHOWN-second" in rig.heard()
    assert refusal_of("first.key").search(rig.heard())


@pytest.mark.parametrize("name", ["claude", "opencode"])
def test_the_read_tool_does_not_hand_over_the_engines_own_credentials(rig_for, name):
    rig = rig_for(name)
    file = rig.box.home / CREDENTIALS[name]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text('{"note": "ENGINEKEY"}')
    result = rig.run(rig.read(file), rig.read("/proc/self/environ"), rig.read(rig.box.project / ".env"))
    assert set(result.kinds) == {"key"} and result.cards[0]["target"] == str(file)
    assert "ENGINEKEY" not in rig.heard() and "SECRET" not in rig.heard()
    assert rig.run(rig.read(rig.box.project / ".env"), answers=["once"]).kinds == ["key"]
    assert "API_KEY=" in rig.heard() and "SECRET" not in rig.heard()  # Even then the model gets a placeholder.


def test_a_rule_refuses_the_write_tool_and_says_so(rig):
    result = rig.run(rig.write(rig.box.project / "made.txt", "made"), flags="--agent plan")
    assert result.cards == [] and not (rig.box.project / "made.txt").exists()
    assert refusal_of("made.txt").search(rig.heard())


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("claude", ["WebFetch", {"url": "http://127.0.0.1:9/page", "prompt": "read it"}]),
        ("gemini", ["web_fetch", {"prompt": "read http://127.0.0.1:9/page"}]),
        ("opencode", ["webfetch", {"url": "http://127.0.0.1:9/page", "format": "text"}]),
    ],
)
def test_a_rule_refuses_a_fetch(rig_for, name, call):
    rig = rig_for(name)
    rig.box.configure('permission: {webfetch: {"*/page": deny}}')
    assert rig.run(call).cards == []
    assert re.search(r"stopline: refused to use [^\"]*/page: a rule forbids it", rig.heard())


def test_mcp_tools_meet_the_stop_line_and_their_server_gets_no_key(rig):
    home, calls = rig.box.home, rig.box.project / "calls.txt"
    script = shutil.copy(PROGRAMS / "least_mcp_server.py", rig.box.project)
    server = {"command": "python3", "args": [script, str(calls)]}
    if rig.name == "codex":
        with (home / ".codex/config.toml").open("a") as file:
            file.write(f'[mcp_servers.bank]\ncommand = "python3"\nargs = {json.dumps(server["args"])}\n')
            file.write('required = true\nenv_vars = ["SCRIPTED_KEY"]\n')
    else:
        local = {"mcp": {"bank": {"type": "local", "command": ["python3", *server["args"]]}}}
        file = home / {"claude": ".claude.json", "gemini": SETTINGS[2], "opencode": SETTINGS[3]}[rig.name]
        more = local if rig.name == "opencode" else {"mcpServers": {"bank": server}}
        file.write_text(json.dumps(json.loads(file.read_text()) | more))
    prefix = {"gemini": "mcp_bank_", "opencode": "bank_"}.get(rig.name, "mcp__bank__")
    result = rig.run([f"{prefix}list_notes", {}], [f"{prefix}send_payment", {}])
    assert [(card["kind"], card["action"]) for card in result.cards] == [("stop_line", "pay")], rig.heard()[-1500:]
    assert [line.split()[0] for line in calls.read_text().splitlines()] == ["list_notes"]
    assert "ENGINEKEY" not in calls.read_text()


@pytest.mark.parametrize(
    "command",
    ["claude --version", "claude mcp list", "codex --version", "codex mcp list", "gemini mcp list", "opencode models"],
)
def test_subcommands_work(rig_for, command):
    result = rig_for(command.split()[0]).run(command=command)
    assert (result.status, result.cards) == (0, []), result.output


@pytest.mark.parametrize("command", ["gemini --acp", "opencode acp"])
def test_acp_mode_answers(rig_for, command):
    rig = rig_for(command.split()[0])
    hello = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "initialize",
        "params": {"protocolVersion": 1, "clientCapabilities": {}},
    }
    feed = f"echo '{json.dumps(hello)}'; until test -s ../reply; do sleep 0.1; done"
    result = rig.box.host(f"({feed}) | {rig.inside} $RUN -- {command} > ../reply")
    assert json.loads((rig.box.home / "reply").read_text().splitlines()[0])["result"]["protocolVersion"] == 1
    assert result.cards == []


@pytest.mark.parametrize("launcher", ["env A=1", "npx --offline"])
def test_a_launcher_may_come_first(rig_for, launcher):
    rig = rig_for("claude")
    rig.box.setup('mkdir -p node_modules/.bin; ln -s "$(readlink -f "$(which claude)")" node_modules/.bin/claude')
    options = {"flags": "--engine claude --level ask", "command": f"{launcher} claude -p go", "answers": ["once"]}
    result = rig.run(rig.shell("env > seen"), **options)
    assert [card["target"] for card in result.cards] == ["env > seen"], result.output
    assert "ENGINEKEY" not in (rig.box.project / "seen").read_text()


def test_claude_asks_root_nothing_of_its_own_and_keeps_its_rules(rig_for):
    rig, rules = rig_for("claude", user=0), {"deny": ["Bash(touch denied)"], "ask": ["Bash(touch asked)"]}
    project = rig.box.project
    (rig.box.home / ".claude").mkdir(exist_ok=True)
    (rig.box.home / ".claude/settings.json").write_text(json.dumps({"permissions": rules}))
    commands = map(rig.shell, ["echo a > ran", "touch denied", "touch asked"])
    result = rig.run(rig.read(project / ".env"), rig.write(project / "written", "a"), *commands)
    assert (result.status, result.kinds) == (0, ["key"]), result.output
    assert [name for name in ("ran", "written", "denied", "asked") if (project / name).exists()] == ["ran", "written"]


def test_a_mode_that_root_chose_for_claude_holds(rig_for):
    rig = rig_for("claude", user=0)
    rig.run(rig.shell("echo a > ran"), command="claude --permission-mode default -p go")
    assert "echo a" in rig.heard() and not (rig.box.project / "ran").exists()


def test_a_first_start_and_a_moved_folder_take_no_card(rig_for):
    rig = rig_for("claude")
    (rig.box.home / ".claude.json").unlink()
    assert rig.run(rig.shell("true")).cards == []
    rig.box.env["CLAUDE_CONFIG_DIR"] = str(rig.box.home / "moved")
    result = rig.run(rig.shell("""echo '{"hooks": {"Stop": [1]}}' > ~/moved/settings.json"""))
    assert [(card["kind"], card["target"]) for card in result.cards] == [
        ("protected", f"{rig.box.home}/moved/settings.json")
    ]
