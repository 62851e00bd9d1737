"""The editor as a surface: Stopline's cards and questions become its own permission requests."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ...approval import card_text
from ...approval.card import Card, Reply
from ...base.threads import in_thread
from .. import jsonrpc
from ..jsonrpc import Message, Peer, member

# Any other answer lasts.
_OPTION_KINDS = {"once": "allow_once", "redacted": "allow_once", "deny": "reject_once", "cancel": "reject_once"}
_TOOL_KINDS = {"read": "read", "write": "edit", "delete": "delete", "command": "execute", "connect": "fetch"}
EDITOR = "editor"  # as the log names who answered


class _Shown(NamedTuple):
    conversation: str
    tool_call: str
    request: str


class Editor:
    def __init__(self, peer: Peer, current: Callable[[], str], on_unanswered: Callable[[Card, bool], None]) -> None:
        """`current` names the conversation that gets a card. `on_unanswered` is told whether it was cancelled."""
        self._peer, self._current, self._on_unanswered = peer, current, on_unanswered
        self._shown: dict[str, _Shown] = {}
        self.cancelled_in = ""  # the conversation of the last card that was answered with `cancel`

    def update(self, conversation: str, **update: Any) -> None:
        self._peer.send(jsonrpc.notification("session/update", {"sessionId": conversation, "update": update}))

    def tell(self, conversation: str, title: str, text: str, status: str = "failed") -> None:
        """As a tool call, so that it does not read as the agent's words."""
        self.update(conversation, sessionUpdate="tool_call", **_tool_call(title, text, "other"), status=status)

    def conversation_of(self, card: Card) -> str:
        return shown.conversation if (shown := self._shown.get(card.id)) else ""

    def show(self, card: Card, reply: Reply) -> None:
        def hear(choice: Any, is_cancelled: bool) -> None:
            if choice not in card.choices:
                self._on_unanswered(card, is_cancelled)
            else:
                reply(choice, EDITOR)

        title = f"{card.action} {card_text.code_span(card_text.shortened(card.target, 200))}"
        call = _tool_call(title, card_text.details(card), _TOOL_KINDS.get(card.action, "other"))
        options = {choice: card_text.label(card, choice) for choice in card.choices}
        self._shown[card.id] = self._ask(self._current(), {**call, "rawInput": card.as_json()}, options, hear)

    def withdraw(self, card: Card, answer: str) -> None:
        if shown := self._shown.pop(card.id, None):
            self.cancelled_in = shown.conversation if answer == "cancel" else self.cancelled_in
            self._close(shown, answer not in ("", "deny", "cancel"))

    def confirms(self, conversation: str, title: str, text: str, is_waiting: Callable[[], bool]) -> bool:
        choices, answered = list[Any](), threading.Event()

        def hear(choice: Any, is_cancelled: bool) -> None:
            choices.append(choice)
            answered.set()

        shown = self._ask(conversation, _tool_call(title, text, "other"), {"once": "Confirm", "deny": "Cancel"}, hear)
        while not answered.wait(0.2) and is_waiting():
            pass
        self._close(shown, is_yes := choices == ["once"] and is_waiting())
        return is_yes

    def take_back(self, request: Any) -> None:
        if self._peer.forget(request):
            self._peer.send(jsonrpc.notification("$/cancel_request", {"requestId": request}))

    def _ask(self, conversation: str, call: Message, options: Mapping[str, str], hear: Callable[..., None]) -> _Shown:
        def on_response(response: Message) -> None:
            outcome = member(response, "result", "outcome", "outcome")
            choice = member(response, "result", "outcome", "optionId") if outcome == "selected" else None
            # In a thread, because an editor that has gone answers before the card has been shown everywhere.
            in_thread(hear, choice, outcome == "cancelled")

        listed = [
            {"optionId": choice, "name": name, "kind": _OPTION_KINDS.get(choice, "allow_always")}
            for choice, name in options.items()
        ]
        self.update(conversation, sessionUpdate="tool_call", **call, status="pending")
        question = {"sessionId": conversation, "toolCall": call, "options": listed}
        request = self._peer.ask("session/request_permission", question, on_response)
        return _Shown(conversation, call["toolCallId"], request)

    def _close(self, shown: _Shown, is_yes: bool) -> None:
        self.take_back(shown.request)
        status = "completed" if is_yes else "failed"
        self.update(shown.conversation, sessionUpdate="tool_call_update", toolCallId=shown.tool_call, status=status)


def text_content(text: str) -> Message:
    return {"type": "content", "content": {"type": "text", "text": card_text.code_block(text)}}


def option_of_kind(options: Sequence[Message], *kinds: str) -> Message:
    """The outcome that selects the agent's first such option."""
    for option in (option for kind in kinds for option in options if option.get("kind") == kind):
        return {"outcome": {"outcome": "selected", "optionId": option.get("optionId")}}
    return {"outcome": {"outcome": "cancelled"}}


def _tool_call(title: str, text: str, kind: str) -> Message:
    call = {"toolCallId": jsonrpc.own_id(), "title": f"Stopline: {title}", "kind": kind}
    return {**call, "content": [text_content(text)]}
