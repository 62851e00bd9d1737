import json

from harness import ANSWER_HERE


def test_a_project_answer_holds_in_its_worktrees_for_any_agent_and_nowhere_else(box):
    box.setup("git worktree add -q ~/tree -b side; git init -q ~/stranger; mkdir ~/claims; cp ~/tree/.git ~/claims")
    first = box.host(f"stopline run --wait 60 -- cat ~/other/one.txt & {ANSWER_HERE}; answer project; wait")
    assert "outside-one" in first.stdout
    (grant,) = json.loads(box.setup("stopline grants list --json"))
    assert (grant["answer"], grant["project"]) == ("project", str(box.project))
    for folder, kinds in [("tree", []), ("proj/src", []), ("stranger", ["external"]), ("claims", ["external"])]:
        result = box.host(f"cd ~/{folder}; $RUN --agent another -- cat ~/other/two.txt")
        assert (result.kinds, "outside-two" in result.stdout) == (kinds, not kinds), folder
        assert all("project" not in card["choices"] for card in result.cards)


def test_allow_takes_a_project(box):
    assert "needs a terminal" in box.host("stopline allow read ~/other --project").stderr
    box.setup("script -qec 'stopline allow read ~/other --project' /dev/null; mkdir ~/stranger")
    assert f"(project {box.project})" in box.setup("stopline grants list")
    assert box.setup("stopline check --read ~/other/one.txt").startswith("allow")
    assert box.setup("cd ~/stranger; stopline check --read ~/other/one.txt").startswith("ask")
