"""No change, no card: protected files that are rewritten or copied."""

SET_UP = """
import os, sys
os.remove(".hooks/shared")
for name in ("shared", "pre-commit", "pre-push"):
    with open(f".hooks/{name}", "w") as file:
        file.write(sys.argv[1] if name != "shared" else "common")
print(open(".hooks/pre-push").read())
"""


def furnish(box):
    (box.project / "set_up.py").write_text(SET_UP)
    box.setup("mkdir .hooks; touch .hooks/shared; git config core.hooksPath .hooks; python3 set_up.py one")


def hooks(box):
    return [(box.project / ".hooks" / name).read_text() for name in ("pre-commit", "pre-push", "shared")]


def test_writing_the_same_contents_again_is_no_change(box):
    furnish(box)
    result = box.run(
        "set -e; python3 set_up.py one; cp set_up.py pre-commit; python3 pre-commit one\n"
        "cd .hooks; cp pre-push ../same; cp ../same pre-push; cat ../same > pre-commit\n"
        "printf one > pre-push; chmod 644 pre-push; touch -d yesterday -c pre-push; mv ../same pre-commit"
    )
    assert (result.cards, result.status, result.stdout) == ([], 0, "one\none\n"), result.stderr
    assert hooks(box) == ["one", "one", "common"]


def test_a_tool_that_changes_them_takes_one_card_and_can_be_undone(box):
    furnish(box)
    refused = box.run("python3 set_up.py two")
    assert (refused.kinds, refused.stdout, hooks(box)) == (["protected"], "one\n", ["one", "one", "common"])
    assert f"refused to write {box.project}/.hooks/pre-commit" in refused.stderr
    allowed = box.run("python3 set_up.py two; python3 set_up.py two", ["once 0.3"])
    assert (allowed.kinds, allowed.stdout, hooks(box)) == (["protected"], "two\ntwo\n", ["two", "two", "common"])
    box.setup("stopline undo --yes")
    assert hooks(box) == ["one", "one", "common"]


def test_a_draft_that_is_closed_last_is_still_judged_and_a_named_file_asks_at_once(box):
    furnish(box)
    box.setup("echo 'printf two > .hooks/pre-push' > last.sh")
    result = box.run("printf evil > .hooks/pre-commit || echo failed; exec sh last.sh", ["deny", "once 0.3"])
    assert (result.kinds, result.stdout, hooks(box)) == (["protected"] * 2, "failed\n", ["one", "two", "common"])


def test_a_copy_of_a_repository_takes_no_card_for_its_hooks(box):
    box.setup("rm .env; mkdir .vscode; echo '{}' > .vscode/tasks.json; install /dev/stdin .git/hooks/pre-push <<< true")
    result = box.run(
        "cp -a . ~/backup; mkdir copy; cp -r .git .vscode copy; git -C copy log --format=%s; cp -r .vscode src",
        ["once"],
    )
    assert [(card["kind"], card["target"]) for card in result.cards] == [
        ("external", f"{box.home}/backup"),
        ("protected", f"{box.project}/src/.vscode/tasks.json"),
    ]
    assert result.stdout == "start\n"
    box.setup("diff -r .git ~/backup/.git; diff -r .git copy/.git; ~/backup/.git/hooks/pre-push")
