"""The browser, the keyring, signals, long waits and missing hooks, with a shell script for an engine."""

import json
import shutil

import pytest
from desktop_keyring import keyring_for
from harness import PROGRAMS

LOGIN = "https://toy.example.invalid/login"


@pytest.fixture
def add_to_preset(box, toy):
    def add(text):
        with (box.home / ".config/stopline/engines/toy.yaml").open("a") as preset:
            preset.write(text)

    return add


def test_its_login_page_opens_outside_with_no_card_and_any_other_asks(box, toy, add_to_preset):
    add_to_preset(f"login_pages: [{LOGIN}]\n")
    box.setup("""printf '#!/bin/sh\\necho "$1" >> ~/opened' > ~/bin/xdg-open; chmod +x ~/bin/xdg-open""")
    urls = [f"{LOGIN}?state=1", f"{LOGIN}/../other", f"{LOGIN}?by=command", "https://refused.example.invalid/$(id)"]
    script = f"""xdg-open '{urls[0]}' && "$BROWSER" {urls[1]} && sh -c 'xdg-open {urls[2]}' && xdg-open '{urls[3]}'"""
    result = toy(f"{script}; xdg-open https://toy.example.invalid@other.example.invalid/login", ["once", "once"])
    assert [(card["kind"], card["target"]) for card in result.cards] == [("network", url) for url in urls[1:]]
    assert (box.home / "opened").read_text().split() == urls[:3]
    assert "refused to open" in result.stderr and "which host" in result.stderr


def test_the_keyring_shows_an_engine_its_own_entries_and_nothing_else(box):
    (box.home / ".config/stopline/engines").mkdir()
    for name in ("secret-tool", "python3"):
        (box.home / f".config/stopline/engines/{name}.yaml").write_text("keyring: [toy]")
    shutil.copy(PROGRAMS / "bus_client.py", box.project)
    with keyring_for(box):
        tool = "$RUN -- secret-tool"
        result = box.host(f"echo own | {tool} store --label toy service toy; {tool} lookup service toy")
        assert (result.stdout, result.cards) == ("own\n", []), result.output
        bare, guarded = box.setup("python3 bus_client.py"), box.host("$RUN -- python3 bus_client.py")
        assert (bare.split(), guarded.stdout.split()) == (["answered"] * 7, ["AccessDenied"] * 7), guarded.output
        assert "Secret.Item.GetSecret" in box.setup("stopline log --event quiet")
        by_a_command = "import os; os.system('cp $(which secret-tool) st; ./st lookup service toy')"
        result = box.host('$RUN -- python3 -c "$CODE"', CODE=by_a_command)
        assert len(result.cards) == 1 and "own" not in result.stdout


def test_a_command_that_signals_the_engine_asks(box, toy):
    script = """trap 'echo hit' USR1; sh -c "kill -0 $$; kill -WINCH $$; sleep 9 & kill \\$!"
        sh -c "kill -USR1 $$"; sh -c "trap : USR1; kill -USR1 0"; sh -c "kill -9 $$"; echo alive"""
    result = toy(script, ["once"])
    assert [(card["kind"], card["target"]) for card in result.cards] == [("signal", "toy itself")] * 2
    assert result.stdout == "hit\nalive\n"
    assert toy(script, name="other").cards == []


def test_a_command_says_that_its_card_waits(toy):
    result = toy("bash -c 'cat ~/other/one.txt 2> /dev/null; :' 2> said; cat said", ["once 4"])
    assert result.stdout.startswith("outside-one\nstopline: a card is waiting") and result.stdout.count("\n") == 2


def test_until_a_hook_has_arrived_its_commands_and_edits_ask(box, toy, add_to_preset):
    add_to_preset("expects_hooks: true\n")
    greeting = """echo '{"hook_event_name": "SessionStart"}' | sh -c "$HOOK" """
    result = toy(f"echo > .toy-notes; echo > early; sh -c 'touch ran'; {greeting}; echo > late; sh -c 'touch again'")
    assert result.kinds == ["edit", "command"] and "toy's hooks have not arrived" in result.cards[1]["reason"]
    made = {path.name for path in box.project.iterdir()} & {".toy-notes", "early", "ran", "late", "again"}
    assert made == {".toy-notes", "late", "again"}


def test_an_mcp_server_gets_placeholders_for_what_it_names(box, toy, add_to_preset):
    add_to_preset("mcp_files: [~/.toy/servers.json]\n")
    servers = {
        "local": {"env": {"KEY": "${TOY_API_KEY}"}},
        "far": {"headers": {"Authorization": "Bearer ${FAR_TOKEN}"}},
    }
    (box.home / ".toy/servers.json").write_text(json.dumps({"mcpServers": servers}))
    script = "KEY=$TOY_API_KEY printenv KEY TOY_API_KEY FAR_TOKEN; echo ${FAR_TOKEN#*-} ${TOY_API_KEY#*-}"
    lines = toy(script, TOY_API_KEY="SECRET-0123456789abcdefg", FAR_TOKEN="SECRET-gfedcba9876543210").stdout.split()
    assert [line[:8] for line in lines[:3]] == ["stopline"] * 3 and lines[0] == lines[1]
    assert lines[3:] == ["gfedcba9876543210", "0123456789abcdefg"]


def test_quiet_refusals_are_logged_and_its_own_added_folders_count(box, toy, add_to_preset):
    add_to_preset("choice_flags: {--add-dir: folders...}\nadded_folders: ['folders=(.+)']\n")
    script = "read line < .env; sh -c 'cat ~/other/one.txt'"
    result = toy(script, arguments="--add-dir ../other --add-dir ~ --add-dir absent")
    assert (result.stdout, result.cards) == ("outside-one\n", []) and "too broad" in result.stderr
    assert json.loads(box.setup("stopline log --json --event quiet"))["target"] == str(box.project / ".env")


def test_the_doctor_finds_a_flag_that_has_gone(box, toy, add_to_preset):
    add_to_preset("version: 1.4.0\n")
    toy("echo toy 1.5.2 --no-prompts")
    assert box.host("stopline doctor --engine toy").status == 0
    toy("echo toy 2.0.0 --no-prompts-at-all")
    result = box.host("stopline doctor --engine toy")
    assert result.status == 125 and "lacks --no-prompts" in result.stdout and "upgrade Stopline" in result.stdout
