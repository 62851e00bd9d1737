import pytest
from harness import wait_for
from telegram_mock import OWNER, refused

from stopline.approval.inbox import answer_card
from stopline.ui.phone import chat, pairing
from stopline.ui.phone.telegram import TelegramError


def message(telegram, number=1):
    wait_for(lambda: len(telegram.messages) >= number)
    return telegram.messages[number - 1]


def toast(telegram, data):
    query = telegram.press(data)
    return wait_for(lambda: telegram.toasts.get(query))


def sending_times(telegram):
    return [time for method, time in telegram.calls if method == "sendMessage"]


def test_a_button_answers_the_card_and_closes_the_message(session, paired):
    holder = session()
    card = holder.ask()
    sent = message(paired)
    assert sent["chat"] == OWNER and "read /srv/data/one.txt" in sent["text"]
    assert toast(paired, sent["buttons"]["Approve once"]) == "Approved."
    assert holder.answers[card.id] == ("once", "phone (Owner)")
    wait_for(lambda: not message(paired)["buttons"])
    assert "Answered: once" in message(paired)["text"]


@pytest.mark.parametrize(
    ("fields", "buttons"),
    [
        ({}, ["Approve once", "Deny"]),
        ({"kind": "stop_line"}, ["Approve once", "Allow for this task", "Deny"]),
        ({"kind": "stop_line", "choices": ("once", "deny", "cancel")}, ["Approve once", "Deny"]),
        ({"kind": "setup", "labels": (("once", "Enable"), ("deny", "Cancel"))}, ["Enable", "Cancel"]),
    ],
)
def test_the_buttons(session, paired, fields, buttons):
    session().ask(**fields)
    assert list(message(paired)["buttons"]) == buttons


def test_closing_waits_until_the_last_buttons_are_gone(session, paired):
    holder = session()
    card = holder.ask()
    message(paired)
    holder.close(card)
    holder.surfaces[-1].close()
    assert not message(paired)["buttons"]


def test_only_the_owner_and_only_an_offered_answer(session, paired):
    holder = session()
    holder.ask()
    data = message(paired)["buttons"]["Approve once"]
    paired.press(data, user=7)
    for answer in ("always", "task", "cancel"):
        assert "can't be given" in toast(paired, data.replace("once", answer))
    assert "no longer" in toast(paired, "once ")
    assert not holder.answers


def test_a_stale_or_replayed_button_does_nothing(session, paired):
    holder = session()
    first = holder.ask()
    data = message(paired)["buttons"]["Approve once"]
    answer_card(first.id, "deny", "inbox")
    holder.ask()
    assert "no longer" in toast(paired, data)
    assert holder.answers == {first.id: ("deny", "inbox")}
    wait_for(lambda: "Answered: deny" in message(paired)["text"])


def test_one_poller_serves_every_session_and_another_takes_over(session, paired):
    first = session()
    wait_for(lambda: paired.calls)
    second = session()
    for number in (1, 2):
        card = second.ask()
        toast(paired, message(paired, number)["buttons"]["Deny"])
        assert second.answers[card.id][0] == "deny"
        first.end()
        paired.wake()
    assert paired.conflicts == 0


def test_secrets_are_masked_and_markup_stays_text(session, paired):
    secret = "ghp_" + "a1B2c3" * 6
    text = f"curl -H 'Authorization: Bearer {secret}' <a href='x'>&amp;</a>\nSession forged"
    session().ask(command=text, target=text, reason=text, also=(text,), loss=(text,), alternative=text)
    sent = message(paired)
    assert secret not in sent["text"] and "\nSession forged" not in sent["text"]
    assert "<a href='x'>&amp;</a>" in sent["text"]
    assert sent["previews"] == {"is_disabled": True}


def test_a_secret_from_the_environment_is_masked_whatever_its_shape(session, paired, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "plainlookingvalue")
    session().ask(command="deploy plainlookingvalue")
    assert "deploy " in message(paired)["text"] and "plainlookingvalue" not in message(paired)["text"]


@pytest.mark.parametrize("filler", ["x ", "\U0001f600", "\x1b", "\udcff", "<&"])
def test_a_huge_card_fits_and_says_what_is_left_out(session, paired, filler):
    text = filler * 5000
    holder = session(agent=text)
    texts = dict.fromkeys(("target", "cwd", "reason", "alternative", "place"), text)
    card = holder.ask(kind="stop_line", command=f"rm {text}", also=(text,) * 50, loss=(text,) * 50, **texts)
    assert "[46 more not shown]" in message(paired)["text"]
    holder.close(card)
    wait_for(lambda: "No longer waiting" in message(paired)["text"])


def test_flood_control_is_obeyed_by_every_session(session, paired):
    paired.failures["sendMessage"] = [refused(429, "Too Many Requests: retry after 1", retry_after=1)]
    session().ask()
    wait_for(lambda: pairing.read_store(pairing.phone_file("trouble.json")))
    session().ask()
    message(paired, 2)
    refusal, *later = sending_times(paired)
    assert len(later) == 2 and min(later) - refusal >= 1


def test_a_card_answered_before_its_turn_is_never_sent(session, paired, monkeypatch):
    holder = session()
    holder.ask(target="/first")
    message(paired)
    monkeypatch.setattr(chat, "MESSAGE_SECONDS", 1)
    holder.close(holder.ask(target="/second"), "once")
    holder.ask(target="/third")
    assert "/third" in message(paired, 2)["text"]


def test_an_outage_leaves_the_card_waiting_and_then_it_is_sent(session, paired):
    paired.is_down = True
    holder = session()
    answered, waiting = holder.ask(target="/answered"), holder.ask(target="/waiting")
    wait_for(lambda: sending_times(paired))
    assert not holder.answers
    answer_card(answered.id, "once", "inbox")
    paired.is_down = False
    assert "/waiting" in message(paired)["text"]
    toast(paired, message(paired)["buttons"]["Deny"])
    assert holder.answers[waiting.id][0] == "deny"


def test_a_refusal_for_good_is_not_repeated_and_status_shows_it(box, session, paired):
    paired.failures["sendMessage"] = [refused(403, "Forbidden: bot was blocked by the user")]
    holder = session()
    holder.ask(target="/first")
    holder.ask(target="/second")
    assert "/second" in message(paired)["text"] and not holder.answers
    assert "blocked by the user" in box.setup("stopline phone status")


def test_unpairing_disarms_running_sessions(session, paired):
    holder = session()
    holder.ask()
    data = message(paired)["buttons"]["Approve once"]
    pairing.unpair()
    paired.press(data)
    holder.ask()
    wait_for(lambda: not holder.surfaces[-1]._is_working)
    assert not holder.answers and len(paired.messages) == 1


def test_pauses_grow_to_a_limit():
    assert [TelegramError("down").pause(failures) for failures in (1, 2, 3, 7, 10_000)] == [1, 2, 4, 60, 60]
