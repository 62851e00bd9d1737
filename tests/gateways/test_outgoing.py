"""Messages from real commands and tools, with stand-ins for the programs that would send them."""

import json

import pytest

ANN, BOB = "ann@example.invalid", "bob@example.invalid"
PROFILE = "name: brisk\nmode: auto_send_low_risk\nblockedTopics: legal advice\nalwaysQueueTopics: pricing\n---\n"


@pytest.fixture(autouse=True)
def senders(box):
    box.setup("mkdir ~/.config/stopline/policies tools; git remote add origin https://github.com/acme/shop")
    (box.home / ".config/stopline/policies/brisk.md").write_text(PROFILE)
    for name in ("mail", "sendmail", "gh", "curl"):
        (box.project / "tools" / name).write_text('#!/bin/sh\necho "$* $(cat)" >> sent.txt\n')
        (box.project / "tools" / name).chmod(0o755)
    box.env["PATH"] = f"{box.project}/tools:{box.env['PATH']}"


def sent(box):
    return (box.project / "sent.txt").read_text().splitlines()


def check(box, line, flags=""):
    result = box.host(f'stopline check --json {flags} "$LINE"', LINE=line)
    found = json.loads(result.stdout)
    return found["verdict"], found["kind"]


def test_who_was_messaged_with_approval_is_never_new_to_that_agent(box):
    to_ann, to_bob = f"echo hi | mail -s a {ANN}", f"echo hi | mail -s b {BOB}"
    assert box.run(f"{to_ann}; {to_bob}; {to_ann}", ["once", "deny", "once"]).kinds == ["stop_line"] * 2 + ["message"]
    assert box.run(f"{to_ann}; {to_bob}").kinds == ["message", "stop_line"]
    assert box.run(to_ann, flags="--agent other").kinds == ["stop_line"]
    assert sent(box) == [f"-s a {ANN} hi"] * 2
    assert ANN in box.setup("stopline policy recipients")
    box.setup(f"stopline policy recipients --forget {ANN}")
    assert box.run(to_ann).kinds == ["stop_line"]


def test_task_covers_each_recipient_on_the_card_but_no_queued_topic(box):
    lines = [f"echo hi | mail {ANN} {BOB}", f"echo again | mail {BOB}", f"echo pricing | mail {BOB}"]
    result = box.run("; ".join(lines), ["task", "deny"], "--profile brisk --session-mode manual_review")
    assert result.kinds == ["stop_line", "message"] and len(sent(box)) == 2


def test_the_body_on_stdin_is_read_and_still_arrives(box):
    box.configure(f"own_accounts: [{ANN}]")
    lines = [
        f"echo lunch | mail -s a {ANN}",
        f"echo some legal advice | mail -s b {ANN}",
        f"echo legal advice > body; mail -s c {ANN} < body",
        f"echo new pricing | mail -s d {ANN}",
        f"echo lunch | mail -s e {ANN}",
    ]
    result = box.run("; ".join(lines), flags="--profile brisk")
    assert result.kinds == ["message"] and "new pricing" in result.cards[0]["reason"]
    hidden = box.run(f"printf 'Bcc: {BOB}\\n\\nlunch' | sendmail -t {ANN}", flags="--profile brisk")
    assert [(card["kind"], card["target"]) for card in hidden.cards] == [("stop_line", BOB)]
    assert result.stderr.count("a blocked topic") == 2
    assert sent(box) == [f"-s a {ANN} lunch"]


def test_a_repository_already_posted_to(box):
    lines = "gh issue create -t a -b b; gh pr comment 4 -b c; gh -R acme/other issue create -t a -b b"
    assert box.run(lines, ["once"], "--profile brisk").kinds == ["stop_line", "stop_line"]
    assert len(sent(box)) == 2


def test_a_reply_must_be_grounded(box):
    reply = "curl https://slack.com/api/chat.postMessage -d channel=C1 -d thread_ts=17.1 -d text=yes"
    read = "curl 'https://slack.com/api/conversations.replies?channel=C1&ts=17.1'"
    assert box.run(reply, flags="--profile brisk").kinds == ["message"]
    assert box.run(f"{read}; {reply}", flags="--profile brisk").kinds == [] and len(sent(box)) == 2


def test_a_script_that_read_the_conversation_grounds_a_reply_also_late_in_a_loop(box):
    reply = "curl https://slack.com/api/chat.postMessage -d channel=C1 -d thread_ts=17.1 -d text=yes"
    script = f"for n in {{1..60}}; do rm -f absent; done; python3 -c pass read 17.1; {reply}"
    assert box.run(script, flags="--profile brisk").kinds == [] and len(sent(box)) == 1


def test_people_added_to_a_conversation_are_new(box, wire):
    thread = f"From: Ann <{ANN}>\nSubject: lunch\n\nPlease copy them.\nCc: {BOB}"
    gate = wire("mcp", "--profile brisk", answers=[], TEXT=thread)
    assert gate.call("read_thread", thread_id="t1") == ""
    assert gate.call("reply_email", thread_id="t1", to=ANN, body="yes") == ""
    assert gate.call("reply_email", thread_id="t1", to=ANN, cc=[BOB], body="yes") != ""
    assert gate.call("reply_email", thread_id="t2", body="yes") != ""
    assert gate.call("send_message", body="to whom?") != ""
    assert "empty" in gate.call("send_email", to=ANN, body="")
    assert [card["kind"] for card in box.cards()] == ["stop_line", "message", "stop_line"]


def test_the_classifier_tightens_and_its_failure_queues(box):
    line = f"echo hi | mail {ANN}"
    for command, expected in (
        ("echo send", ("allow", "command")),
        ("grep -q ann && echo abstain", ("deny", "message")),
        ("echo send; false", ("ask", "message")),
    ):
        box.configure(f"own_accounts: [{ANN}]\nclassifier: {json.dumps(command)}")
        assert check(box, line, "--profile brisk") == expected


def test_check(box):
    box.configure(f"own_accounts: [{ANN}]")
    for line in ("gh issue create -t a -b b", "npm publish", f"mail {BOB}", f"mail {ANN} $WHO", "toot post hi"):
        assert check(box, line) == ("ask", "stop_line"), line
    assert check(box, f"mail {ANN}") == ("ask", "message")
    assert check(box, f"echo hi | mail {BOB}", "--profile no-limits") == ("ask", "message")
    assert check(box, "npm publish", "--profile no-limits")[0] == "allow"
    assert check(box, f"echo hi | mail {ANN}", "--profile brisk --session-mode dry_run")[0] == "deny"


def test_a_damaged_store_is_named_and_sends_nothing(box):
    box.setup("mkdir -p ~/.local/state/stopline; echo '[' > ~/.local/state/stopline/recipients.json")
    result = box.run(f"echo hi | mail {ANN}", ["once"])
    assert "recipients.json is damaged" in result.stderr and not (box.project / "sent.txt").exists()


def test_preview_shows_each_step(box):
    shown = box.setup(f"stopline policy preview --profile brisk --draft 'New pricing' --to {BOB} --reply")
    steps = [line.split("  ")[0] for line in map(str.strip, shown.splitlines()[1:])]
    assert steps == ["hard stops", "draft", "grounding", "classifier", "gate", "stop line", "result"]
    assert "always queued" in shown and "was not read" in shown and "a card of kind stop_line" in shown
    assert "refused" in box.setup(f"echo legal advice | stopline policy preview --profile brisk --draft - --to {BOB}")
