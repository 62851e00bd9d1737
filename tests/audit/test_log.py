import json
import os
import resource
import subprocess
import threading
from pathlib import Path

import pytest
from harness import STOPLINE
from recording import new_session

from stopline.audit import reader
from stopline.audit.log import MAX_TEXT, Log
from stopline.audit.reader import latest_records, read_records, verify


def card(number):
    answer = "deny" if number % 3 == 0 else "once"
    return {"event": "card", "kind": "external", "target": f"/Döc {number}", "verdict": "ask", "answer": answer}


def logged(box, records, known=(), close=True):
    session, lock = new_session(box.project)
    log = Log(session, known)
    for record in records:
        log.write(record)
    if close:
        log.close()
    os.close(lock)
    return session, Path(session.folder, "log.jsonl")


def test_records_are_numbered_masked_and_private(box):
    record = {"event": "card", "command": "TOKEN=abc123 deploy hunter2", "also": ("/x/hunter2",), "seq": 9}
    session, file = logged(box, [record], known=["hunter2"])
    (read,) = read_records(session)
    assert (read["seq"], read["session"], read["format"]) == (1, session.id, 1)
    assert (read["command"], read["also"]) == ("TOKEN=*** deploy ***", ["/x/***"])
    assert file.stat().st_mode & 0o077 == 0


def test_a_secret_is_masked_before_long_text_is_cut(box):
    _, file = logged(box, [{"command": "x" * (MAX_TEXT - 4) + "hunter2" + "y" * 99}], known=["hunter2"])
    assert "hunt" not in file.read_text()
    assert "more characters" in file.read_text()


def test_threads_keep_one_chain(box):
    session, _ = new_session(box.project)
    log = Log(session)
    threads = [threading.Thread(target=lambda: [log.write(card(n), n == 0) for n in range(200)]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (verify(session).records, verify(session).fault) == (800, "")


def test_a_write_that_does_not_fit_leaves_a_valid_log(box):
    session, _ = new_session(box.project)
    log = Log(session)
    log.write(card(1))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError):
            log.write({"command": "x" * 2000})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    log.write(card(2))
    assert [record["target"] for record in read_records(session)] == ["/Döc 1", "/Döc 2"]
    assert verify(session).fault == ""


TAMPERING = {
    "edited": lambda lines: [lines[0], lines[1].replace("once", "deny"), *lines[2:]],
    "first dropped": lambda lines: lines[1:],
    "middle dropped": lambda lines: lines[:2] + lines[3:],
    "tail dropped": lambda lines: lines[:-1],
    "tail cut": lambda lines: [*lines[:-1], lines[-1][:20]],
    "emptied": lambda lines: [],
    "reordered": lambda lines: [lines[1], lines[0], *lines[2:]],
    "repeated": lambda lines: [*lines, lines[-1]],
}


@pytest.mark.parametrize("close", [True, False], ids=["closed", "killed"])
@pytest.mark.parametrize("tamper", TAMPERING)
def test_verify_finds(box, tamper, close):
    session, file = logged(box, map(card, range(5)), close=close)
    assert verify(session).fault == ""
    file.write_text("".join(TAMPERING[tamper](file.read_text().splitlines(keepends=True))))
    assert verify(session).fault


def test_verify_finds_another_sessions_log_and_a_missing_head(box):
    (first, first_file), (second, _) = (logged(box, [card(1)]) for _ in range(2))
    for name in ("log.jsonl", "log.head"):
        os.replace(first_file.with_name(name), Path(second.folder, name))
    assert verify(first).fault
    assert verify(second).fault


def test_a_record_torn_by_a_kill_is_no_fault(box):
    session, file = logged(box, [card(1)], close=False)
    file.write_text(file.read_text() + '{"seq":2,"ti')
    assert verify(session).fault == ""
    assert len(list(read_records(session))) == len(latest_records(session, 5)) == 1


@pytest.mark.parametrize("block", [64, 1000, 1 << 18])
@pytest.mark.parametrize(
    ("filters", "numbers"),
    [
        ({}, range(50)),
        ({"answer": "deny", "kind": None}, range(0, 50, 3)),
        ({"text": "DÖC 4"}, [4, *range(40, 50)]),
        ({"text": "answer"}, []),
    ],
)
def test_reading_from_the_end(box, monkeypatch, block, filters, numbers):
    monkeypatch.setattr(reader, "_BLOCK", block)
    session, _ = logged(box, map(card, range(50)))
    latest = latest_records(session, 50, **filters)
    assert latest_records(session, 7, **filters) == latest[:7]
    assert [record["seq"] - 1 for record in reversed(latest)] == list(numbers)
    assert list(read_records(session, **filters)) == latest[::-1]


def test_the_command(box):
    old, _ = logged(box, [card(99)])
    session, file = logged(box, [*map(card, range(7)), {"event": "exec", "command": "echo \x1b[2J", "count": 3}])
    text = box.setup("stopline log")
    assert "echo \\x1b[2J (x3)" in text
    assert "Döc 99" not in text
    assert "Döc 99" in box.setup(f"stopline log {old.id[-6:]}")
    lines = box.setup("stopline log --json --answer deny --last 2").splitlines()
    assert [json.loads(line)["target"] for line in lines] == ["/Döc 3", "/Döc 6"]
    assert [line.split()[0] for line in box.setup("stopline log --sessions").splitlines()] == [old.id, session.id]
    assert "8 records verified" in box.setup("stopline log --verify")

    file.write_text(file.read_text().replace("c 3", "c 8"))
    result = box.host("stopline log --verify --all")
    assert result.status == 1
    assert f"{session.id}: FAILED: record 4 was edited" in result.stdout
    assert "no sessions match" in box.host("stopline log nothing").stderr


def test_follow_ends_with_the_session(box):
    session, lock = new_session(box.project)
    log = Log(session)
    log.write(card(1))
    command = [STOPLINE, "log", "--follow", "--json"]
    with subprocess.Popen(command, env=box.env, stdout=subprocess.PIPE) as follower:
        assert json.loads(follower.stdout.readline())["seq"] == 1
        log.write(card(2))
        os.close(lock)
        assert [json.loads(line)["seq"] for line in follower.stdout] == [2]
    assert follower.returncode == 0
