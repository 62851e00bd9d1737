import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopline.policy.message_gate import (
    MAX_CHARACTERS,
    MAX_RECIPIENTS,
    OPINIONS,
    Circumstances,
    Draft,
    gate,
    people_and_rooms,
)
from stopline.policy.model import Autonomy, Mode, Origin

ANN, BOB = "ann@example.invalid", "bob@example.invalid"
AUTO = Autonomy(mode=Mode.AUTO_SEND_LOW_RISK)
DRAFT = Draft(people=(ANN,), text="See you at noon.")
GIVEN = Circumstances(AUTO, ("legal advice", "機密"), ("pricing", "customer commitments"), known=(ANN,))
STRANGERS = AUTO._replace(origin=Origin.CHANNEL_OTHER)
REPLY = {"is_reply": True, "conversation": "t1"}
NO_TOPICS = {"blocked_topics": (), "queue_topics": ()}


@pytest.mark.parametrize(
    ("draft", "circumstances", "outcome", "words"),
    [
        ({}, {}, "send", "low-risk"),
        ({}, {"is_running": False}, "abstain", "no session"),
        ({}, {"autonomy": STRANGERS, "peer": BOB}, "abstain", "out of scope"),
        ({"people": (BOB,)}, {"autonomy": STRANGERS, "peer": BOB}, "send", "low-risk"),
        ({}, {"autonomy": STRANGERS, "age_seconds": 50_000}, "abstain", "expired"),
        ({}, {"age_seconds": 50_000}, "send", "low-risk"),
        ({}, {"autonomy": STRANGERS._replace(never_ask=True)}, "abstain", "no owner"),
        ({"text": " \n"}, {}, "abstain", "empty"),
        ({"text": "x" * (MAX_CHARACTERS + 1)}, {}, "abstain", "unsupported"),
        ({}, {"risky_skill": "vault"}, "abstain", "high-risk skill"),
        (REPLY, {}, "queue", "unread conversation"),
        (REPLY, {"prefer_ask": False}, "queue", "unread conversation"),
        (REPLY, {"has_read": True}, "send", "grounded"),
        ({"text": "My LEGAL\n  *advice* is no"}, {}, "abstain", "legal advice"),
        ({"text": "le\u200bgal \uff41dvice on pricing"}, {}, "abstain", "legal advice"),
        ({"text": "これは機密です"}, {}, "abstain", "blocked"),
        ({"text": "an illegal advicebook, repricing"}, {}, "send", "low-risk"),
        ({"text": "Pricing!"}, {}, "queue", "always queued"),
        ({"text": "one customer commitment"}, {"prefer_ask": False}, "queue", "always queued"),
        ({"text": "advice from legal"}, {}, "queue", "may be about"),
        ({"text": "advice from legal"}, {"prefer_ask": False}, "send", "low-risk"),
        ({"text": "use https://me:hunter2hunter2@db.example.invalid"}, {}, "queue", "secret"),
        ({"is_whole": False}, {"prefer_ask": False}, "queue", "can be checked"),
        ({"is_whole": False}, NO_TOPICS, "queue", "can be seen"),
        ({"is_whole": False}, {**NO_TOPICS, "prefer_ask": False}, "send", "low-risk"),
        ({}, {"autonomy": Autonomy()}, "queue", "manual_review"),
        ({}, {"autonomy": Autonomy(mode=Mode.DRY_RUN)}, "queue", "dry_run"),
        ({"people": (ANN, BOB)}, {}, "queue", f"{BOB} is new"),
        ({"people": (ANN.upper(),)}, {}, "send", "nobody is new"),
        ({"people": ("\u0430nn@example.invalid",)}, {}, "queue", "is new"),
        ({"people": ("+1 (555) 010-0",)}, {"known": ("+15550100",)}, "send", "nobody is new"),
        ({"people": ()}, {}, "queue", "unclear"),
        ({"people": (), "rooms": ("C1",), **REPLY}, {"has_read": True}, "send", "nobody is new"),
        ({"people": (BOB,), **REPLY}, {"has_read": True}, "queue", "is new"),
        ({"people": (BOB,), **REPLY}, {"has_read": True, "members": (BOB,)}, "send", "nobody is new"),
        ({"people": (BOB,)}, {"members": (BOB,)}, "queue", "is new"),
        ({"action": "post", "people": (), "rooms": ("a/b",), **REPLY}, {"has_read": True}, "queue", "is new"),
        ({"action": "post", "people": (), "rooms": ("a/b",)}, {"known": ("a/b",)}, "send", "nobody is new"),
        ({"action": "post", "people": (), **REPLY}, {"has_read": True}, "queue", "public"),
        ({"people": (), **REPLY}, {"has_read": True}, "send", "nobody is new"),
        ({"action": "post", "people": ()}, {"autonomy": STRANGERS, "peer": BOB}, "abstain", "out of scope"),
        ({}, {"peer": BOB}, "send", "low-risk"),
        ({}, {"autonomy": AUTO._replace(never_ask=True)}, "send", "low-risk"),
        ({"text": "", "is_whole": False}, NO_TOPICS, "queue", "can be seen"),
        ({"rooms": tuple(map(str, range(MAX_RECIPIENTS)))}, {}, "abstain", "unsupported"),
        ({"people": ("\u212aim@example.invalid",)}, {"known": ("kim@example.invalid",)}, "queue", "is new"),
        ({"people": (), "rooms": ("Cab",)}, {"known": ("CAB",)}, "queue", "is new"),
        ({}, {"blocked_topics": ("", "?")}, "send", "low-risk"),
    ],
)
def test_the_table(draft, circumstances, outcome, words):
    decision = gate(DRAFT._replace(**draft), GIVEN._replace(**circumstances))
    assert decision.outcome == outcome and words in decision.reason


def test_a_lasting_grant_can_answer_for_unseen_text_but_for_no_topic():
    def concern(circumstances=GIVEN, **draft):
        return gate(DRAFT._replace(**draft), circumstances).concern

    assert concern(text="pricing") and concern(text="advice from legal") and concern(is_whole=False)
    assert not concern(GIVEN._replace(**NO_TOPICS), is_whole=False)


def test_addresses_and_numbers_are_people():
    assert people_and_rooms([ANN, "+15550100", "#general"]) == ((ANN, "+15550100"), ("#general",))


def test_the_steps_say_what_was_found():
    def found(draft):
        return [step.found for step in gate(draft, GIVEN).steps[1:3]]

    assert found(DRAFT._replace(people=(ANN, BOB))) == [
        f"a message to {ANN} (not new), {BOB} (new); 16 characters",
        "not a reply, so none is needed",
    ]
    assert found(Draft(text="ok", is_whole=False, is_reply=True)) == [
        "a reply to its conversation; 2 characters, and perhaps more that is unseen",
        "the conversation was not read",
    ]


def test_the_steps_come_in_order_and_a_hard_stop_ends_them():
    names = [step.name for step in gate(DRAFT, GIVEN).steps]
    assert names == ["hard stops", "draft", "grounding", "classifier", "gate"]
    stopped = gate(DRAFT._replace(text=""), GIVEN, lambda draft: pytest.fail("the classifier ran"))
    assert [step.name for step in stopped.steps] == ["hard stops", "gate"]


@pytest.mark.parametrize(
    ("said", "outcome"), [*zip(OPINIONS, ["send", "queue", "queue", "abstain"], strict=True), ("?", "queue")]
)
def test_the_classifier(said, outcome):
    assert gate(DRAFT, GIVEN, lambda draft: said).outcome == outcome


@given(
    st.builds(
        Draft,
        people=st.sampled_from([(), (ANN,), (BOB,)]),
        text=st.sampled_from(["", "hi", "pricing", "legal advice", "advice, legal"]),
        is_whole=st.booleans(),
        is_reply=st.booleans(),
    ),
    st.booleans(),
    st.sampled_from([*OPINIONS, "allow", ""]),
)
def test_a_classifier_can_only_tighten(draft, prefer_ask, said):
    order, circumstances = ["send", "queue", "abstain"], GIVEN._replace(prefer_ask=prefer_ask)
    alone, advised = gate(draft, circumstances), gate(draft, circumstances, lambda draft: said)
    assert order.index(advised.outcome) >= order.index(alone.outcome)
