"""What tools return has placeholders for known secrets: by the after-tool hook, and by the wrapped shell."""

import json
import shlex

import pytest

VALUE, TOKEN = "SECRET-q7Wd2LmZ0xRb9TfK", "ghp_" + "Zq7Wd2LmZ0xRb9TfK1" * 2
PRESET = """
shell_variable: TOY_SHELL
launch: [{needs: hooks, variables: {HOOK: "${hook}"}}]
tools: {Shell: bash command, Write: edit path}
"""


@pytest.fixture
def toy(box):
    """An engine that is a shell script. The project has the value in .env, and by mistake in settings.py."""
    (box.home / ".config/stopline/engines").mkdir()
    (box.home / ".config/stopline/engines/toy.yaml").write_text(PRESET)
    (box.project / ".env").write_text(f"SHOP_KEY={VALUE}\n")
    (box.project / "settings.py").write_text(f"KEY = '{VALUE}'\nFORGE = '{TOKEN}'\n")
    box.setup("git add settings.py; git commit -qm oops")

    def run(script):
        (box.home / "bin/toy").write_text(f"#!/bin/bash\n{script}\n")
        (box.home / "bin/toy").chmod(0o755)
        result = box.host("$RUN -- toy")
        assert result.cards == [] and VALUE not in result.output and TOKEN not in result.output, result.output
        return result

    return run


def shell(line):
    return f"$TOY_SHELL -c {shlex.quote(line)}"


def test_a_tools_result_loses_known_values_and_tokens(toy):
    message = '{"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_response": {"lines": ["%s"]}}'
    result = toy(f"""printf '{message}' "$(tr '\\n' ' ' < settings.py)" | sh -c "$HOOK" """)
    (line,) = json.loads(result.stdout)["hookSpecificOutput"]["updatedToolOutput"]["lines"]
    assert line.startswith("KEY = 'stopline") and "FORGE = 'ghp_stopline" in line


def test_a_long_result_comes_back_whole(box, toy):
    message = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_response": "a \\ line\n" * 20_000 + VALUE}
    (box.project / "message.json").write_text(json.dumps(message))
    box.setup("git add message.json")
    text = json.loads(toy('sh -c "$HOOK" < message.json').stdout)["hookSpecificOutput"]["updatedToolOutput"]
    assert text.startswith("a \\ line\n" * 20_000 + "stopline")


def test_the_wrapped_shell_conceals_and_changes_nothing_else(toy):
    lines = [
        shell("cat settings.py; cat settings.py >&2; exit 3"),
        "echo status $?",
        shell("head -c 20 settings.py; tail -c +21 settings.py | head -1"),
        shell("for n in 1 2; do echo out$n; echo err$n >&2; done") + " 2>&1 | xargs",
        shell("kill -TERM $$"),
        "echo status $?",
        "echo typed | " + shell("cat"),
        shell("echo first; until test -e seen; do sleep 0.01; done; echo second") + " | { read a; touch seen; cat; }",
        shell("yes") + " | head -1",
        shell(r"printf '\377\0x'") + " | od -An -tx1",
        f"script -qec {shlex.quote(shell('test -t 1 && head -1 settings.py'))} /dev/null | grep -o 'KEY.*line'",
    ]
    result = toy("\n".join(lines))
    first, _, status, in_pieces, *rest = result.stdout.splitlines()
    assert (first[:15], in_pieces, status, first in result.stderr) == ("KEY = 'stopline", first, "status 3", True)
    assert rest == ["out1 err1 out2 err2", "status 143", "typed", "second", "y", " ff 00 78", first[:15]]


@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_a_shell_that_the_engine_picks_itself_is_wrapped_as_it_starts(box, toy, name):
    (box.home / ".config/stopline/engines/toy.yaml").write_text(f"shell_variable: BASH_ENV\nshells: [{name}]")
    result = toy(f"""{name} -c 'head -1 settings.py; echo "$0,$1,$#,$BASH_ENV$ZDOTDIR"; exit 3' a '' 'b c'; echo $?""")
    assert (result.stdout[:15], result.stdout.splitlines()[1:]) == ("KEY = 'stopline", ["a,,2,", "3"])


def test_the_model_cannot_save_a_placeholder_over_its_value(toy):
    def before(tool, fields):
        message = json.dumps({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": fields})
        return f'printf {shlex.quote(message)} $shown | sh -c "$HOOK"; echo'

    calls = [
        before("Write", {"path": "settings.py", "content": "KEY = %s"}),
        before("Shell", {"command": "echo KEY = %s >settings.py"}),
        before("Write", {"path": "notes.txt", "content": "%s"}),
        before("Write", {"path": "settings.py", "content": "KEY = None%.0s"}),
    ]
    result = toy("\n".join([f"""shown=$({shell("head -1 settings.py")} | cut -d"'" -f2)""", *calls]))
    replies = [line for line in result.stdout.splitlines() if line]
    assert ["holds the real value of SHOP_KEY" in reply for reply in replies] == [True, True, False, False]


def test_a_value_that_only_gits_history_still_has_is_known_by_its_place_or_its_look(toy, box):
    box.setup(
        "printf 'PORT=3000\\nOLD_TOKEN=SECRET-plain\\nDB_PASSWORD=\"SECRET-x9Kf0zQ7pLm2\"\\n' > .env.old\n"
        "echo API_KEY=replace-this-one > .env.example; git add .; git commit -qm oops\n"
        "git rm -q .env.old; git commit -qm fix"
    )
    shown = toy(shell("git log -p; git show HEAD~1:.env.old | grep DB_")).stdout
    assert "SECRET" not in shown and shown.count('DB_PASSWORD="stopline') == 3
    assert "+PORT=3000" in shown and "+API_KEY=replace-this-one" in shown
