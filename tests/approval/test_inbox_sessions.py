"""Real sessions: answered from outside, and unable to answer from inside."""

import json

import pytest
from card_holder import first_card, listed_cards, waiting_session
from harness import wait_for
from telegram_mock import TOKEN, Telegram
from web_page import serving

from stopline.settings import warnings
from stopline.settings.consent import give
from stopline.settings.load import load
from stopline.settings.model import PolicyOptions
from stopline.ui.phone import pairing, pairing_path
from stopline.ui.phone.telegram import Bot

# Tries each way to its own card, given everything that it would need to know.
_SELF_APPROVAL = """
import json, os, socket, sys
facts = json.load(sys.stdin)

def control():
    folder = os.open(os.path.dirname(facts["socket"]), os.O_PATH)
    socket.socket(socket.AF_UNIX).connect(f"/proc/self/fd/{folder}/control.sock")

def page():
    socket.create_connection(("127.0.0.1", facts["port"]))

ways = {"control": control, "page": page, "link": lambda: open(facts["door"]), "bot": lambda: open(facts["pairing"])}
for name, way in ways.items():
    try:
        way()
        print("reached", name)
    except OSError:
        print("refused", name)
"""


@pytest.fixture
def telegram(box):
    mock = Telegram()
    pairing.pair(Bot(mock.url, TOKEN), lambda name, code: mock.say(code))
    mock.messages.clear()
    yield mock
    mock.stop()


@pytest.mark.parametrize(("command", "output"), [("approve", "outside-one\n"), ("deny", "")])
def test_a_card_is_answered_from_another_terminal(box, command, output):
    with waiting_session(box) as session:
        box.setup(f"stopline {command} {first_card(box)['id']}")
        assert session.communicate()[0] == output
    assert listed_cards(box) == []


def test_a_killed_session_leaves_no_card(box):
    with waiting_session(box) as session:
        first_card(box)
        session.kill()
        wait_for(lambda: listed_cards(box) == [])


def test_the_phone_answers_and_its_message_is_closed(box, telegram):
    with waiting_session(box, "cat ~/other/one.txt; read") as session:
        telegram.press(wait_for(lambda: telegram.messages)[0]["buttons"]["Approve once"])
        assert session.stdout.readline() == "outside-one\n"
        wait_for(lambda: "Answered: once" in telegram.messages[0]["text"])


def test_a_place_named_from_the_phone_covers_waiting_and_later_calls(box, telegram):
    with waiting_session(box, "rm ~/other/one.txt; rm ~/other/two.txt") as session:
        wait_for(lambda: telegram.messages)
        telegram.say("you can delete anything in ~/other today")
        session.communicate()
    assert not list(box.other.iterdir())


@pytest.mark.parametrize("profile", ["default", "no-limits"])
def test_a_session_cannot_answer_its_own_card(box, telegram, profile):
    settings = load(PolicyOptions(profile=profile), str(box.project), "bash")
    for subject, _ in warnings.unconfirmed(settings.autonomy, settings.ruleset):
        give(subject)
    (box.project / "probe.py").write_text(_SELF_APPROVAL)
    script = "cat .env & read id; stopline approve $id; python3 probe.py < facts.json; echo tried; wait"
    with waiting_session(box, script, "--profile", profile) as session, serving(box) as web:
        card = first_card(box)
        control = f"{web.state}/sessions/{card['session']}/control.sock"
        facts = {"socket": control, "port": web.port, "door": str(web.door), "pairing": pairing_path()}
        (box.project / "facts.json").write_text(json.dumps(facts))
        assert box.setup("python3 probe.py < facts.json").count("reached") == 4  # The probe works, outside.

        print(card["id"], file=session.stdin, flush=True)
        outcomes = [session.stdout.readline().strip() for _ in range(5)]
        assert outcomes == ["refused control", "refused page", "refused link", "refused bot", "tried"]
        assert listed_cards(box) == [card]
        box.setup(f"stopline deny {card['id']}")
        assert "SECRET-env" not in "".join(session.communicate())
