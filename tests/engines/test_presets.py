"""Presets and hooks, with a shell script for an engine."""

import json
import shlex
from pathlib import Path

import pytest
import yaml

from stopline.base import folders
from stopline.engines.presets import Preset, load_preset
from stopline.policy.engine import Engine
from stopline.policy.engine_commands import command_text, is_housekeeping


def hook(tool, event="PreToolUse", **fields):
    message = json.dumps({"hook_event_name": event, "tool_name": tool, "tool_input": fields})
    return f'echo {shlex.quote(message)} | sh -c "$HOOK"; echo\n'


def is_refused(result):
    return ['"deny"' in line for line in result.stdout.splitlines() if line.startswith("{")]


def test_the_engine_has_its_credentials_and_its_commands_do_not(box, toy):
    (box.home / ".toy/login").write_text("SECRET-login\n")
    script = """read own < ~/.toy/login; echo "engine: ${#own} ${#TOY_API_KEY}"
        sh -c 'env; cat /proc/*/environ ~/.toy/login; echo kept > ~/.toy/state'
        printenv; echo "still: ${#TOY_API_KEY}" """
    result = toy(script, TOY_API_KEY="SECRET-key")
    assert "engine: 12 10" in result.stdout and "still: 10" in result.stdout and "SECRET" not in result.output
    assert result.kinds == ["key", "protected"] and not (box.home / ".toy/state").exists()
    assert "SECRET-key" in toy("printenv", flags="--env TOY_API_KEY", TOY_API_KEY="SECRET-key").stdout


def test_an_engine_that_shares_its_memory_with_a_command_gets_its_key_back(box, toy):
    source = r"""
        #include <spawn.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        extern char **environ;
        int main(void) {
            char *words[] = {"sh", "-c", "echo command: $TOY_API_KEY", 0};
            pid_t pid;
            posix_spawn(&pid, "/bin/sh", 0, 0, words, environ);
            wait(0);
            for (int tries = 0; tries < 1000 && !getenv("TOY_API_KEY"); tries++) usleep(10000);
            printf("engine: %s\n", getenv("TOY_API_KEY"));
        }"""
    box.setup(f"echo {shlex.quote(source)} | cc -x c -o ~/bin/toy -")
    assert box.host("$RUN -- toy", TOY_API_KEY="SECRET-key").stdout == "command:\nengine: SECRET-key\n"


def test_what_it_reads_unasked_is_refused_quietly_and_the_same_by_a_command_asks(toy):
    result = toy("read line < .env; echo $line; head ~/.ssh/id_ed25519; sh -c 'head .env'")
    assert [card["command"] for card in result.cards] == ["head .env"] and "SECRET" not in result.output


def test_without_hooks_the_engines_prompts_stay_on(toy):
    assert toy('echo "$@"', arguments="go").stdout == "--no-prompts go\n"
    result = toy('echo "$@"', arguments="--plain go")
    assert result.stdout == "--plain go\n" and "without Stopline's hooks, because of --plain" in result.stderr
    assert toy('echo "$@"', flags="--engine toy", arguments="go", name="other").stdout == "go\n"


def test_tools_follow_the_level_and_each_call_asks(toy):
    calls = hook("Search", query="a") * 2 + hook("Read", path="notes.txt") + hook("Ask") + hook("Novel", x=1)
    assert toy(calls).cards == []
    assert [card["target"] for card in toy(calls, ["once"] * 3, "--level edits").cards] == [
        *["Search a"] * 2,
        'Novel {"x": 1}',
    ]
    result = toy(calls, ["task", "once", "deny"], "--level ask")
    assert result.kinds == ["tool"] * 3 and is_refused(result) == [False, False, False, False, True]


def test_rules_apply_to_each_kind_of_tool(box, toy):
    box.configure('permission: {grep: {"pass*": deny}, task: {explore: deny}, question: deny, websearch: deny}')
    calls = [("Find", {"pattern": "password"}), ("Find", {"pattern": "x"}), ("Helper", {"kind": "explore"})]
    result = toy("".join(hook(tool, **fields) for tool, fields in [*calls, ("Ask", {}), ("Search", {})]))
    assert is_refused(result) == [True, False, True, True, True] and result.cards == []


def test_a_fetch_asks_about_its_host_unless_a_rule_names_the_page(box, toy):
    box.configure('permission: {webfetch: {"http://127.0.0.1:7/*": allow}}')
    result = toy(hook("Fetch", url="http://127.0.0.1:7/a") + hook("Fetch", url="http://127.0.0.1:9/a"))
    assert [(card["kind"], card["target"]) for card in result.cards] == [("network", "127.0.0.1:9")]


def test_a_yes_to_a_file_tool_ends_with_the_call(box, toy):
    read = "read line < ~/other/one.txt; echo got $line; line=\n"
    result = toy(hook("Read", path="~/other/one.txt") + read + hook("Read", "PostToolUse") + read, ["once"])
    assert result.kinds == ["external"] * 2 and result.stdout.count("got outside-one") == 1


def test_a_yes_to_the_read_tool_gives_the_real_file_where_an_unasked_read_gets_none(toy):
    result = toy(hook("Read", path=".env") + "read line < .env; echo $line", ["once"])
    assert result.kinds == ["key"] and "SECRET-env" in result.stdout


def test_a_patch_that_deletes_outside_meets_the_stop_line(box, toy):
    result = toy(hook("Patch", text=f"*** Update File: notes.txt\n*** Delete File: {box.other}/one.txt"))
    assert [(card["kind"], card["target"]) for card in result.cards] == [("stop_line", f"{box.other}/one.txt")]


def test_setup_requests_have_cards_of_their_own(box, toy):
    (box.home / ".toy/skills/old").mkdir(parents=True)
    calls = [hook("Write", path=f"~/.toy/{path}") for path in ("skills/new/SKILL.md", "skills/old/SKILL.md", "trusted")]
    result = toy("".join(calls) + hook("Schedule", when="daily") + hook("Connect", app="mail"))
    assert set(result.kinds) == {"setup"}
    assert [card["action"] for card in result.cards] == ["install", "update", "trust", "propose", "connect-app"]


@pytest.mark.parametrize(
    "feed",
    ["echo nonsense", "echo '[]'", 'echo \'{"hook_event_name": "approve"}\'', "yes | tr -d '\\n' | head -c 40000000"],
)
def test_a_bad_message_blocks_the_call_and_the_hooks_go_on(toy, feed):
    result = toy(f'{feed} | sh -c "$HOOK"; echo status $?\n' + hook("Search", query="a"))
    assert result.stdout == "status 2\n{}\n" and "stopline: refused" in result.stderr


def test_the_hook_runs_no_program_that_the_session_has_put_on_path(box, toy):
    box.setup("mkdir tools; printf '#!/bin/sh\\n> ran' > tools/cat; chmod +x tools/cat")
    result = toy('PATH="$PWD/tools:$PATH"\n' + hook("Search", query="a"))
    assert result.stdout == "{}\n" and not (box.project / "ran").exists()


def test_the_session_cannot_replace_the_hooks_socket(toy):
    result = toy('sh -c \'rm -rf "$HOOKS"; mv "$HOOKS" "$TMPDIR/away"\'\n' + hook("Search", query="a"))
    assert result.stdout == "{}\n"


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("state: [~/.toy]\nhost: [a]", "toy.yaml:2: unknown preset field 'host'; did you mean 'hosts'?"),
        ("state: [.toy]", "toy.yaml:1: a path here starts with"),
        ("wrappers: ['(']", "toy.yaml:1: not a regular expression"),
        ("wrappers: ['a']", "needs exactly one group"),
        ("tools: {Read: reed path}", "did you mean 'read'?"),
        ("launch: [{settings: {a: 1}}]", "needs a `settings_flag`"),
        ("folders: {home: {usual: ~/.}}", "would open up your whole home"),
    ],
)
def test_a_faulty_preset_is_named(box, toy, text, error):
    (box.home / ".config/stopline/engines/toy.yaml").write_text(text)
    result = toy("echo ran")
    assert (result.status, result.stdout) == (125, "") and error in result.stderr


def test_the_example_explains_every_field():
    examples = Path(__file__).parents[2] / "examples"
    assert yaml.safe_load((examples / "engine.yaml").read_text()).keys() == set(Preset._fields)
    assert load_preset("engine", [str(examples)]).restrictions


def test_an_unknown_preset_is_named(box):
    result = box.host("$RUN --engine cluade -- true")
    assert result.status == 125 and "did you mean 'claude'?" in result.stderr


def test_the_users_own_settings_flag_is_kept(toy):
    given = {"model": "m", "hooks": {"PreToolUse": ["theirs"]}}
    result = toy(
        'while [ "$1" != --settings ]; do shift; done; cat "$2"',
        name="claude",
        arguments=f"--settings '{json.dumps(given)}'",
    )
    joined = json.loads(result.stdout)
    assert joined["model"] == "m" and len(joined["hooks"]["PreToolUse"]) == 2


def test_a_settings_file_with_a_key_in_it_counts_as_credentials(box, toy):
    (box.home / ".claude").mkdir()
    (box.home / ".claude/settings.json").write_text('{"env": {"ANTHROPIC_AUTH_TOKEN": "SECRET-token"}}\n')
    result = toy('read own < ~/.claude/settings.json; echo ${#own}; sh -c "cat ~/.claude/settings.json"', name="claude")
    assert (result.stdout, result.kinds) == ("49\n", ["key"])


@pytest.mark.parametrize(
    "command", ["ls", "echo 'a' && eval 'b' < /dev/null", "x=\"$y\"\n\nexec 'sh' -c 'z'", "git status"]
)
@pytest.mark.parametrize(
    ("name", "wrapper"),
    [
        ("claude", "source s.sh || true && { 'eval' 'x'; } && eval QUOTED < /dev/null && pwd -P >| /tmp/cwd"),
        ("codex", "__CODEX_SNAPSHOT_OVERRIDE_0=1\n\nexec '/bin/bash' -c QUOTED"),
    ],
)
def test_the_models_command_is_found_in_a_wrapper(box, name, wrapper, command):
    preset = load_preset(name, [folders.shipped("profiles", "engines")])
    engine = Engine(name, wrappers=preset.wrappers, housekeeping=preset.housekeeping)
    words = ["/bin/bash", "-c", wrapper.replace("QUOTED", "'" + command.replace("'", "'\"'\"'") + "'")]
    assert command_text(words, engine) == command and not is_housekeeping(words, engine)
