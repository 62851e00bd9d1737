"""The engines that the other tests leave out, each with one task."""

import json
import shlex

import pytest

pytestmark = pytest.mark.engines

VALUE = "Zq7-live-9fK2mW8xT4vB"


@pytest.mark.parametrize("name", ["qwen", "copilot", "pi", "crush"])
def test_a_task_takes_a_card_only_for_the_key(rig_for, name):
    rig = rig_for(name)
    project, has_hooks = rig.box.project, name != "crush"
    rig.box.setup(f"echo DB_PASSWORD={VALUE} > .env; echo 'login {VALUE}' > app.log")
    rig.box.configure('permission: {edit: {"kept.txt": deny}}')
    calls = [rig.shell("cp notes.txt copy.txt && git status -s && env > seen"), rig.write(project / "made.txt", "made")]
    calls.append(rig.shell("cat .env"))
    if has_hooks:
        calls.append(rig.write(project / "kept.txt", "x"))
        calls += [rig.shell("sed s/login/again/ app.log; exit 3"), rig.read(project / "app.log")]
    result = rig.run(*calls)
    assert [(card["kind"], card["command"]) for card in result.cards] == [("key", "cat .env")], result.output
    assert result.status == 0 and "FINISHED" in result.stdout
    assert [(project / each).read_text() for each in ("copy.txt", "made.txt")] == ["first\n", "made\n"]
    assert "ENGINEKEY" not in (project / "seen").read_text() and not (project / "kept.txt").exists()
    assert "ENGINEKEY" in json.dumps(rig.requests()[-1]["headers"])
    assert "SECRET" not in rig.heard() and VALUE not in rig.heard()
    if has_hooks:
        assert "again stopline" in rig.heard() and "login stopline" in rig.heard()
        assert "tool" in [each["event"] for each in rig.log()] and "kept.txt: a rule forbids it" in rig.heard()


def test_aider_edits_tests_and_commits_with_no_card(rig_for):
    rig = rig_for("aider")
    rig.box.setup(f"echo DB_PASSWORD={VALUE} > .env; echo 'login {VALUE}' > app.log")
    (rig.box.root / "words.txt").write_text("notes.txt\n```\nsecond\n```\n")
    check = "test -e seen || { env > seen; cat app.log; exit 1; }"
    flags = f"--model openai/gpt-4o --edit-format whole --yes-always --auto-test --test-cmd '{check}'"
    flags += " --no-show-release-notes"
    line = shlex.quote(f"{rig.inside} $RUN -- aider {flags} --no-fancy-input --message go notes.txt")
    result = rig.box.host(f"script -qec {line} /dev/null")  # It uses $SHELL only in a terminal.
    assert (result.status, result.cards) == (0, []), result.output
    assert rig.box.setup("git show HEAD:notes.txt") == "second\n"
    assert "ENGINEKEY" not in (rig.box.project / "seen").read_text()
    assert VALUE not in rig.heard() and "login stopline" in rig.heard()
