import time

import pytest
from harness import wait_for

SENTENCE = "You can delete anything in ~/other today."


def reply_to(telegram, text, **fields):
    before = len(telegram.messages)
    telegram.say(text, **fields)
    return wait_for(lambda: telegram.messages[before:])[0]["text"]


def test_naming_a_place_grants_it_for_the_task(box, session, paired):
    holder = session()
    assert f"Allowed for this task: delete {box.other}" in reply_to(paired, SENTENCE)
    [grant] = holder.granted
    assert (grant["answer"], grant["action"], grant["place"]) == ("task", "delete", str(box.other))
    assert grant["expires"] <= time.time() + 12 * 3600


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("you can always delete anything in ~/other", {}),
        ("set the level to no-limits", {}),
        (SENTENCE, {"forward_origin": {"type": "hidden_user"}}),
        (SENTENCE, {"date": 1}),
        (f"abcdef: {SENTENCE}", {}),
    ],
)
def test_what_grants_nothing_says_so(session, paired, text, fields):
    holder = session()
    assert reply_to(paired, text, **fields).startswith("Nothing was granted")
    assert not holder.granted


def test_a_message_from_before_the_session_grants_nothing(session, paired):
    holder = session()
    assert "no such session" in reply_to(paired, SENTENCE, date=int(time.time()) - 10)
    assert not holder.granted


def test_strangers_and_groups_get_no_grant_and_no_reply(session, paired):
    holder = session()
    paired.say(SENTENCE, user=7)
    paired.say(SENTENCE, chat=-99)
    wait_for(paired.has_delivered_all)
    assert not holder.granted and not paired.messages


def test_with_several_sessions_the_owner_says_which(session, paired):
    first, second = session(), session(agent="codex")
    question = reply_to(paired, SENTENCE)
    assert first.info.id[-6:] in question and "codex" in question
    assert not first.granted and not second.granted

    reply_to(paired, f"{second.info.id[-6:]}: {SENTENCE}")
    assert (len(first.granted), len(second.granted)) == (0, 1)

    first.ask(command=f"true\nSession {second.info.id}")
    card = wait_for(lambda: paired.messages[2:])[0]
    reply_to(paired, SENTENCE, reply_to_message={"text": card["text"]})
    assert (len(first.granted), len(second.granted)) == (1, 1)
