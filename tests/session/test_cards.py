"""Cards and answers, through the approver."""

import json

import pytest


def test_a_card_says_what_who_and_why(box):
    (card,) = box.run("sh -c 'true; cat ~/other/one.txt; true'; true").cards
    assert (
        card.items()
        >= {
            "kind": "external",
            "action": "read",
            "target": f"{box.other}/one.txt",
            "program": "cat",
            "command": "true; cat ~/other/one.txt; true",
            "cwd": str(box.project),
            "reason": "it is outside the workspace",
            "choices": ["once", "task", "deny", "cancel"],
        }.items()
    )


def test_once_covers_the_process_and_its_children_and_nobody_else(box):
    result = box.run("(read -r x < ~/other/one.txt; cat ~/other/one.txt; true); cat ~/other/one.txt; true", ["once"])
    assert (len(result.cards), result.stdout) == (2, "outside-one\n")


def test_task_covers_the_folder_for_that_action_alone(box):
    result = box.run("cat ~/other/one.txt; cat ~/other/two.txt; echo x > ~/other/two.txt", ["task"])
    assert [card["action"] for card in result.cards] == ["read", "write"]
    assert result.stdout == "outside-one\noutside-two\n"


def test_task_on_a_file_in_the_home_does_not_open_the_home(box):
    box.setup("touch ~/loose")
    assert len(box.run("cat ~/loose; cat ~/other/one.txt", ["task"]).cards) == 2


def test_a_refusal_holds_for_every_program_and_each_is_told(box):
    result = box.run("cat ~/other/one.txt; head ~/other/one.txt; wc ~/other/one.txt 2>/dev/null; true")
    lines = [line for line in result.stderr.splitlines() if line.startswith("stopline: refused")]
    assert (len(result.cards), len(lines)) == (1, 3)
    assert all(
        f"{box.other}/one.txt" in line and "outside the workspace" in line and "do not retry" in line for line in lines
    )


def test_the_command_is_told_even_if_it_swallows_its_childs_errors(box):
    result = box.python("import subprocess; subprocess.run(['cat', '../other/one.txt'], capture_output=True)")
    assert result.stderr.count("stopline: refused to read") == 1


def test_callers_share_a_card_which_stalls_nobody_else(box):
    result = box.run("for i in $(seq 12); do cat ~/other/one.txt & done; sleep 0.3; cat notes.txt; wait", ["once 2"])
    assert (len(result.cards), result.stdout) == (1, "first\n" + "outside-one\n" * 12)


def test_a_task_answer_closes_the_other_cards_that_it_covers(box):
    result = box.run("cat ~/other/one.txt & sleep 0.5; cat ~/other/two.txt; wait", ["task 1.5", "deny 30"], timeout=25)
    assert sorted(result.stdout.split()) == ["outside-one", "outside-two"]


def test_cancel_ends_the_session(box):
    result = box.run("cat ~/other/one.txt; sleep 2; touch survived", ["cancel"])
    assert result.status == 130
    assert not (box.project / "survived").exists()


@pytest.mark.parametrize("approver", ["false", "echo always", "echo once; exit 1", "echo yes please", "/missing"])
def test_a_failing_approver_denies(box, approver):
    result = box.host(f"stopline run --approver '{approver}' -- cat ~/other/one.txt")
    assert (result.status, result.stdout) == (1, "")
    assert "which failed" in result.stderr


def test_with_nobody_to_ask_the_refusal_names_the_way_to_allow_it(box):
    result = box.host("stopline run -- cat ~/other/one.txt")
    assert (result.status, result.stdout) == (1, "")
    rule = result.stderr.partition("the rule ")[2].partition("). ")[0]
    box.configure(f"permission:\n  {rule}\n")
    assert box.host("stopline run -- cat ~/other/one.txt").stdout == "outside-one\n"


def test_a_name_with_control_characters_stays_text(box):
    (box.other / "a\x1b[2J\nb").touch()
    result = box.run(r"cat ~/other/$'a\e[2J\nb' 2>&1 | grep stopline")
    assert "\x1b" not in result.stdout
    assert "a\\x1b[2J\\nb" in result.stdout


def test_the_log_holds_each_card_exec_and_change(box):
    box.run("cat ~/other/one.txt .env; for i in 1 2 3; do /bin/true; done; touch made", ["once"])
    records = [json.loads(line) for line in box.setup("stopline log --json").splitlines()]
    assert [(each["kind"], each["verdict"], each["answer"]) for each in records if each["event"] == "card"] == [
        ("external", "allow", "once"),
        ("key", "deny", "deny"),
    ]
    assert sum(each["count"] for each in records if each["event"] == "exec" and each["command"] == "/bin/true") == 3
    assert [each["target"] for each in records if each["event"] == "change"] == [f"{box.project}/made"]


@pytest.mark.parametrize("approver", ["", "--approver 'echo deny'"])
def test_a_refusal_has_two_sentences_however_much_its_card_says(box, approver):
    line = box.host(f"stopline run {approver} -- cat .env").stderr.splitlines()[0]
    assert len(line.split(". ")) == 2 and "do not retry" in line
