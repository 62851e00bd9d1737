import threading

import pytest
from card_holder import Holder
from telegram_mock import TOKEN, Telegram

from stopline.ui.phone import chat, pairing
from stopline.ui.phone.sender import Phone
from stopline.ui.phone.telegram import Bot


@pytest.fixture
def telegram(box):
    mock = Telegram()
    yield mock
    mock.stop()


@pytest.fixture
def paired(telegram):
    pairing.pair(Bot(telegram.url, TOKEN), lambda name, code: telegram.say(f"/start {code}"))
    telegram.messages.clear()
    telegram.calls.clear()
    return telegram


@pytest.fixture
def session(box, paired, monkeypatch):
    """Starts sessions that have the phone as a place."""
    monkeypatch.setattr(chat, "MESSAGE_SECONDS", 0.01)
    holders, threads_before = [], set(threading.enumerate())

    def start(**options):
        holders.append(holder := Holder(box.project, **options))
        holder.surfaces.append(Phone(holder.info))
        return holder

    yield start
    for holder in holders:
        holder.surfaces[-1].close()
        holder.end()
    paired.wake()
    # They must be gone before HOME is the real one again.
    for thread in set(threading.enumerate()) - threads_before:
        if "poll_when_elected" in thread.name or "_work" in thread.name:
            thread.join()
