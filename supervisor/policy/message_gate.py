"""The gate for outgoing messages: a draft and its circumstances go in, and send, queue or abstain comes out."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from typing import Literal, NamedTuple

from ..base.secrets import has_secret
from ..base.text import counted
from .grants import TASK_SECONDS
from .matrix import is_unattended, origin_of
from .model import Autonomy, Mode, Origin

MAX_CHARACTERS = 1_000_000
MAX_RECIPIENTS = 200

GateOutcome = Literal["send", "queue", "abstain"]
# What a `classifier` command may say, from the mildest to the strictest.
OPINIONS = ("send", "unsure", "queue", "abstain")


class Draft(NamedTuple):
    action: str = "message"  # or post
    people: tuple[str, ...] = ()
    rooms: tuple[str, ...] = ()  # channels, chats and repositories
    text: str = ""
    is_whole: bool = True  # False if some of the text can't be seen
    is_reply: bool = False
    conversation: str = ""

    @property
    def recipients(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.people, *self.rooms)))


class Circumstances(NamedTuple):
    autonomy: Autonomy = Autonomy()
    blocked_topics: tuple[str, ...] = ()
    queue_topics: tuple[str, ...] = ()
    prefer_ask: bool = True
    known: Collection[str] = ()  # the user's own accounts, and those already messaged with approval
    peer: str = ""  # the person a channel session is with
    members: Collection[str] = ()  # who was seen to be in the conversation
    has_read: bool = False  # The session tried to read the conversation.
    is_running: bool = True
    age_seconds: float = 0
    risky_skill: str = ""


class GateStep(NamedTuple):
    name: str
    found: str


class GateDecision(NamedTuple):
    outcome: GateOutcome
    reason: str
    steps: tuple[GateStep, ...]
    new: tuple[str, ...] = ()  # the recipients who meet the stop line
    is_unclear: bool = False  # Whom it reaches can't be told, which meets the stop line too.
    concern: str = ""  # what queues this very draft, and which no lasting grant answers


class _Assessment(NamedTuple):
    opinion: str
    reason: str


def canonical(recipient: str) -> str:
    """Only ASCII is folded: a look-alike of a known address must stay a stranger."""
    name = recipient.strip()
    if re.fullmatch(r"\+[\d ().-]+", name):
        return re.sub(r"[ ().-]", "", name)
    return name.lower() if name.isascii() and re.search(r"[@/#]", name) else name


def people_and_rooms(names: Collection[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """For recipients that come with no word on which they are."""
    people = dict.fromkeys(name for name in names if "@" in name or name.startswith("+"))
    return tuple(people), tuple(name for name in names if name not in people)


def gate(draft: Draft, given: Circumstances, classifier: Callable[[Draft], str] | None = None) -> GateDecision:
    if stop := _hard_stop(draft, given):
        return GateDecision("abstain", stop, (GateStep("hard stops", stop), GateStep("gate", f"abstain: {stop}")))
    new = _new_recipients(draft, given)
    is_unclear = not draft.recipients and not (draft.is_reply and draft.action == "message")
    is_grounded = given.has_read or not draft.is_reply
    reading = _classify(draft, given)
    if classifier and reading.opinion != "abstain":
        second = _second_opinion(classifier(draft))
        reading = max(reading, second, key=lambda each: OPINIONS.index(each.opinion))
    is_held = reading.opinion == "queue" or (reading.opinion == "unsure" and given.prefer_ask)
    # What can't be seen is a doubt about every such command, so a grant for the recipient may answer it.
    is_about_this_draft = is_held and (reading.opinion == "queue" or draft.is_whole)
    concern = reading.reason if is_about_this_draft else "" if is_grounded else "it replies to an unread conversation"
    outcome: GateOutcome = "queue"
    if reading.opinion == "abstain":
        outcome, reason = "abstain", reading.reason
    elif concern:
        reason = concern
    elif is_unclear:
        reason = "it is public" if draft.action == "post" else "whom it reaches is unclear"
    elif new:
        reason = f"{', '.join(new)} {'is' if len(new) == 1 else 'are'} new"
    elif given.autonomy.mode is not Mode.AUTO_SEND_LOW_RISK:
        reason = f"the mode is {given.autonomy.mode}"
    elif is_held:
        reason = reading.reason
    else:
        outcome, reason = "send", "it is a grounded, low-risk draft, and nobody is new"
    grounding = "the session tried to read the conversation" if is_grounded else "the conversation was not read"
    steps = (
        GateStep("hard stops", "none"),
        GateStep("draft", _described(draft, new)),
        GateStep("grounding", grounding if draft.is_reply else "not a reply, so none is needed"),
        GateStep("classifier", f"{reading.opinion}: {reading.reason}"),
        GateStep("gate", f"{outcome}: {reason}"),
    )
    return GateDecision(outcome, reason, steps, new, is_unclear, concern)


def _hard_stop(draft: Draft, given: Circumstances) -> str:
    unattended = is_unattended(given.autonomy)
    is_bound = origin_of(given.autonomy) is Origin.CHANNEL_OTHER and given.peer
    others = [name for name in draft.recipients if canonical(name) != canonical(given.peer)]
    if not given.is_running:
        return "there is no session: it has ended"
    if is_bound and (others or draft.action == "post"):
        return f"it is out of scope: this session may write only to {given.peer}, who started it"
    if unattended and given.age_seconds > TASK_SECONDS:
        return f"the session has expired: it has run unattended for over {TASK_SECONDS // 3600} hours"
    if unattended and given.autonomy.never_ask:
        return "the session has no owner: it is unattended, and never asks"
    if draft.is_whole and not draft.text.strip():
        return "the draft is empty"
    if len(draft.text) > MAX_CHARACTERS or len(draft.recipients) > MAX_RECIPIENTS:
        return f"a draft of over {MAX_CHARACTERS:,} characters or {MAX_RECIPIENTS} recipients is unsupported"
    return f"the high-risk skill {given.risky_skill} is in use" if given.risky_skill else ""


def _new_recipients(draft: Draft, given: Circumstances) -> tuple[str, ...]:
    never_new = [*given.known, given.peer]
    if draft.is_reply and draft.action == "message":
        never_new += [*draft.rooms, *given.members]
    familiar = set(map(canonical, never_new))
    return tuple(name for name in draft.recipients if canonical(name) not in familiar)


def _described(draft: Draft, new: Collection[str]) -> str:
    names = [f"{name} ({'new' if name in new else 'not new'})" for name in draft.recipients]
    nobody = "its conversation" if draft.is_reply else "nobody that can be told"
    length = counted(len(draft.text), "character") + ("" if draft.is_whole else ", and perhaps more that is unseen")
    return f"a {'reply' if draft.is_reply else draft.action} to {', '.join(names) or nobody}; {length}"


def _classify(draft: Draft, given: Circumstances) -> _Assessment:
    topics = (*given.blocked_topics, *given.queue_topics)
    text = _stems(draft.text) if topics else ""
    if topic := _first_named(given.blocked_topics, text):
        return _Assessment("abstain", f"it is about {topic}, a blocked topic")
    if topic := _first_named(given.queue_topics, text):
        return _Assessment("queue", f"it is about {topic}, a topic that is always queued")
    if has_secret(draft.text):
        return _Assessment("queue", "it seems to hold a secret")
    if not draft.is_whole:
        if topics:
            return _Assessment("queue", "not all of its text can be checked for the profile's topics")
        return _Assessment("unsure", "not all of its text can be seen")
    words = set(text.split())
    for topic in topics:
        if (parts := _stems(topic).split()) and words.issuperset(parts):
            return _Assessment("unsure", f"it may be about {topic}")
    return _Assessment("send", "it is low-risk")


def _second_opinion(said: str) -> _Assessment:
    if said not in OPINIONS:
        return _Assessment("queue", f"the classifier failed ({said[:80] or 'it said nothing'})")
    return _Assessment(said, f"the classifier said {said}")


def _first_named(topics: Iterable[str], stems: str) -> str:
    return next((topic for topic in topics if (phrase := _stems(topic)).strip() and phrase in stems), "")


# Scripts that put no space between words.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_INVISIBLE = re.compile("[\u00ad\u0300-\u036f\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff]")


def _stems(text: str) -> str:
    """Each word between spaces, whatever its case, accents, width or number, and whatever lay between the words."""
    words = _WORD.findall(_INVISIBLE.sub("", unicodedata.normalize("NFKD", text).casefold()))
    return f" {' '.join(word.removesuffix('s') if len(word) > 3 else word for word in words)} "
