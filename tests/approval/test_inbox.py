import contextlib
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import card_holder
import pytest
from card_holder import holding, listed_cards
from harness import wait_for

from stopline.approval import inbox
from stopline.base.errors import StoplineError


@pytest.fixture
def holder(box):
    with holding(box.project) as made:
        yield made


@contextlib.contextmanager
def other_process(box):
    source = "from card_holder import Holder; print(Holder('.').ask().id, flush=True); input()"
    env = {**box.env, "PYTHONPATH": str(Path(card_holder.__file__).parent)}
    with subprocess.Popen([sys.executable, "-c", source], env=env, stdin=-1, stdout=-1, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


@contextlib.contextmanager
def watched():
    ids = []
    with inbox.watching(lambda entries: ids.__setitem__(slice(None), [entry.card.id for entry in entries])):
        yield ids


def test_cards_of_all_sessions_are_listed_oldest_first(box, holder):
    assert listed_cards(box) == []
    first = holder.ask(labels=(("once", "Enable"),), target="/a\udcff")
    with other_process(box) as (_, second):
        third = holder.ask()
        assert [card["id"] for card in listed_cards(box)] == [first.id, second, third.id]
        assert inbox.waiting_cards()[0] == (holder.info, first)


@pytest.mark.parametrize(
    ("command", "answer"), [("approve {}", "once"), ("approve {} task", "task"), ("deny {}", "deny")]
)
def test_answering_by_id(box, holder, command, answer):
    other, card = holder.ask(), holder.ask()
    box.setup(f"stopline {command.format(card.id)}")
    assert holder.answers == {card.id: (answer, "inbox")}
    assert [card["id"] for card in listed_cards(box)] == [other.id]


def test_a_wrong_id_or_answer_is_named_and_changes_nothing(box, holder):
    card = holder.ask()
    wrong_id, wrong_answer = box.host(f"stopline approve {card.id[:-1]}"), box.host(f"stopline approve {card.id} exact")
    assert wrong_id.status == 125 and "no card" in wrong_id.stderr
    assert wrong_answer.status == 125 and "once, task, always" in wrong_answer.stderr
    assert not holder.answers


def test_the_first_answer_wins(holder):
    card = holder.ask()
    [entry] = inbox.waiting_cards()

    def attempt(by):
        with contextlib.suppress(StoplineError):
            entry.answer("once", by)
            return by

    with ThreadPoolExecutor(8) as pool:
        assert list(filter(None, pool.map(attempt, "abcdefgh"))) == [holder.answers[card.id][1]]


def test_the_plain_list_keeps_text_as_text(box, holder):
    holder.ask(target="/a\x1b[2J\nb")
    assert box.setup("stopline inbox").endswith("read /a\\x1b[2J\\nb\n")


def test_no_card_reaches_the_disk(box, holder):
    holder.ask(command="deploy --password CANARY")
    assert box.host("grep -r CANARY ~/.local").status == 1


def test_a_watcher_sees_cards_come_and_go(box, holder):
    early = holder.ask()
    with watched() as ids:
        wait_for(lambda: ids == [early.id])
        for _ in range(50):
            holder.close(holder.ask())
        late = holder.ask()
        holder.close(early)
        wait_for(lambda: ids == [late.id])
        holder.close(late)
        wait_for(lambda: ids == [])
        again = holder.ask()
        wait_for(lambda: ids == [again.id])


def test_a_later_session_is_noticed_and_a_killed_one_leaves_nothing(box):
    with watched() as ids, other_process(box) as (process, card):
        wait_for(lambda: ids == [card])
        process.kill()
        wait_for(lambda: ids == [])
    assert listed_cards(box) == []
    assert not os.listdir(box.home / ".local/state/stopline/inbox")


def test_a_suspended_session_holds_up_no_other(box, holder, monkeypatch):
    monkeypatch.setattr(inbox, "LIST_SECONDS", 1)
    with other_process(box) as (process, suspended):
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        with watched() as ids:
            card = holder.ask()
            wait_for(lambda: ids == [card.id])
            assert [entry.card for entry in inbox.waiting_cards()] == [card]
            process.send_signal(signal.SIGCONT)
            wait_for(lambda: ids == [suspended, card.id])
