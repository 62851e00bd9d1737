"""The gate between an MCP client and a stdio server. Everything but `tools/call` passes straight through."""

import contextlib
import threading
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, NamedTuple, Protocol

from ...approval import card_text
from ...approval.card import Card, Reply, Surface
from ...base.threads import in_thread
from .. import jsonrpc
from ..jsonrpc import Id, Message, Peer, ProtocolError, member, objects, text_at

MAX_OPEN_CALLS = 1024
_LISTING_SECONDS = 5.0
_MAX_PAGES = 100
_RETRY_SECONDS = 3600  # how long a client may take to come back with the answer to a card
# From revision 2026-07-28 there is no handshake, and each request carries this in its `_meta`.
_CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"


class ToolUse(NamedTuple):
    name: str
    arguments: Any
    annotations: Message


class Ruling(NamedTuple):
    refusal: str = ""
    finish: Callable[[Any], None] = lambda result: None  # for a call that went ahead, once it is over


class Judge(Protocol):
    def rule(self, use: ToolUse, is_waiting: Callable[[], bool], before_asking: Callable[[], None]) -> Ruling:
        """May block on a card."""

    def add_surface(self, surface: Surface) -> None: ...


class _OpenCall:
    def __init__(self, message: Message) -> None:
        self.message, self.params = message, message["params"]
        self.client_id: Id | None = message["id"]  # None while the client is away, asking the person
        self.is_cancelled = False
        self.away_until = float("inf")
        self.held: Message | None = None  # the response, if it came while the client was away
        self.ruling: Ruling | None = None

    def is_waiting(self) -> bool:
        return not self.is_cancelled and time.monotonic() < self.away_until

    def is_same_as(self, params: Message) -> bool:
        return all(self.params.get(name) == params.get(name) for name in ("name", "arguments"))


class McpGate:
    """It is also the surface where a client that offers elicitation gets the cards."""

    def __init__(self, client: Peer, server: Peer, judge: Judge) -> None:
        self._client, self._server, self._judge = client, server, judge
        self._lock = threading.RLock()
        self._calls: list[_OpenCall] = []
        self._queue: SimpleQueue[_OpenCall] = SimpleQueue()
        self._hints: dict[str, Message] = {}
        self._has_listed = self._is_a_surface = self._takes_requests = False
        self._continued: dict[
            str | None, _OpenCall
        ] = {}  # calls for which the server asked for more input, by its state
        self._here = threading.local()
        self._cards: dict[str, tuple[Card, Reply]] = {}  # those that are open
        self._sent: dict[str, str] = {}  # by card: the id of its `elicitation/create`
        self._away: dict[str, tuple[_OpenCall, str]] = {}  # by our `requestState`: the call, and the card
        in_thread(self._take_turns)

    def from_outside(self, message: Message) -> None:
        method, params = message["method"], message.get("params")
        if method == "initialize":
            self._takes_requests = self._note_capabilities(member(params, "capabilities"))
        if method.strip().casefold() == "tools/call":
            return self._on_call(message)
        if method == "notifications/cancelled":
            return self._on_cancelled(message)
        self._server.pass_on(message, self._on_listing if method == "tools/list" else self._client.send)
        return self._server.wait_for_room()

    def from_inside(self, message: Message) -> None:
        if message["method"] == "notifications/tools/list_changed":
            self._has_listed = False
        elif message["method"] == "notifications/cancelled":
            self._client.forget(member(message, "params", "requestId"))
        self._client.pass_on(message, self._server.send)
        self._client.wait_for_room()

    def is_busy(self) -> bool:
        with self._lock:
            return any(call.client_id is not None for call in self._calls)

    def _on_call(self, message: Message) -> None:
        params = message.get("params")
        if "id" not in message:
            raise ProtocolError(jsonrpc.INVALID_REQUEST, "a tool call must have an id")
        jsonrpc.required_text(params, "name")
        if not isinstance(member(params, "arguments"), dict | None):
            raise ProtocolError(jsonrpc.INVALID_PARAMS, "`arguments` must be an object")
        jsonrpc.check_spelling(params, "name", "arguments")
        jsonrpc.check_spelling(member(params, "arguments"))
        self._note_capabilities(member(params, "_meta", _CAPABILITIES))
        if text_at(params, "requestState").startswith(jsonrpc.OWN_PREFIX):
            return self._on_return(message)
        with self._lock:
            if any(call.client_id == message["id"] for call in self._calls):
                raise ProtocolError(jsonrpc.INVALID_REQUEST, "that id is in use by a call that has no answer yet")
            if len(self._calls) >= MAX_OPEN_CALLS:
                raise ProtocolError(jsonrpc.INTERNAL_ERROR, f"{MAX_OPEN_CALLS:,} tool calls are open already")
            self._calls.append(call := _OpenCall(message))
        self._queue.put(call)
        return self._server.wait_for_room()

    def _take_turns(self) -> None:
        """Calls reach the server in their order, except that one which waits on a card lets the others pass."""
        while True:
            call, turn_over = self._queue.get(), threading.Event()
            in_thread(self._work, call, turn_over)
            turn_over.wait()

    def _work(self, call: _OpenCall, turn_over: threading.Event) -> None:
        self._here.call = call
        try:
            call.ruling = self._earlier_ruling(call) or self._judge.rule(
                ToolUse(call.params["name"], call.params.get("arguments") or {}, self._annotations(call)),
                call.is_waiting,
                turn_over.set,
            )
            with self._lock:
                is_sent = not call.ruling.refusal and call.is_waiting()
            if is_sent:
                self._server.request(call.message, lambda response: self._finish(call, response))
            else:
                self._finish(call, _tool_error(call, call.ruling.refusal))
        except ProtocolError as problem:
            self._finish(call, jsonrpc.error(call.message["id"], problem.code, str(problem)))
        except Exception as problem:
            self._finish(call, _tool_error(call, f"stopline: refused, because Stopline could not judge it: {problem}"))
        finally:
            turn_over.set()

    def _earlier_ruling(self, call: _OpenCall) -> Ruling | None:
        """A call that comes again with the input that its server asked for is not a second call."""
        if "inputResponses" not in call.params and "requestState" not in call.params:
            return None
        with self._lock:
            earlier = self._continued.pop(text_at(call.params, "requestState"), None)
        if earlier and earlier.ruling and not earlier.is_same_as(call.params):
            earlier.ruling.finish(None)
            return None
        return earlier.ruling if earlier else None

    def _finish(self, call: _OpenCall, response: Message | None) -> None:
        over: _OpenCall | None = call
        with self._lock:
            if call not in self._calls:
                return
            if member(response, "result", "resultType") == "input_required":
                state = text_at(response, "result", "requestState")
                is_full = len(self._continued) >= MAX_OPEN_CALLS
                over = self._continued.pop(next(iter(self._continued)) if is_full else state, None)
                self._continued[state] = call
        if over and over.ruling:
            over.ruling.finish(member(response, "result") if over is call else None)
        with self._lock:
            if response and call.client_id is not None and not call.is_cancelled:
                self._client.send({**response, "id": call.client_id})
            call.held = response
            if call in self._calls:
                self._calls.remove(call)

    def _on_cancelled(self, message: Message) -> None:
        id = member(message, "params", "requestId")
        with self._lock:
            call = next((call for call in self._calls if id is not None and call.client_id == id), None)
            if call:
                call.is_cancelled, id = True, call.message["id"]
        if self._server.forget(id):
            self._server.send({**message, "params": {**message["params"], "requestId": id}})
            if call:
                self._finish(call, None)

    def _annotations(self, call: _OpenCall) -> Message:
        """A client need not list the tools first."""
        if call.params["name"] not in self._hints and not self._has_listed:
            self._has_listed = True
            envelope = member(call.params, "_meta") if member(call.params, "_meta", _CAPABILITIES) is not None else {}
            meta = {name: value for name, value in envelope.items() if name != "progressToken"}
            params: Message = {"_meta": meta} if meta else {}
            for _ in range(_MAX_PAGES):
                self._note_hints(listing := self._server.call("tools/list", params, _LISTING_SECONDS))
                if not (cursor := text_at(listing, "result", "nextCursor")):
                    break
                params = {**params, "cursor": cursor}
        return self._hints.get(call.params["name"], {})

    def _on_listing(self, response: Message) -> None:
        self._note_hints(response)
        self._client.send(response)

    def _note_hints(self, response: Message | None) -> None:
        """Only the hints that tighten are kept, and a later listing does not take them back."""
        for tool in objects(member(response, "result", "tools")):
            hints = self._hints.setdefault(text_at(tool, "name"), {})
            for name, tightening in (("destructiveHint", True), ("readOnlyHint", False)):
                if member(tool, "annotations", name) is tightening:
                    hints[name] = tightening

    def _note_capabilities(self, capabilities: Any) -> bool:
        if (offers := _offers_forms(capabilities)) and not self._is_a_surface:
            self._is_a_surface = True
            self._judge.add_surface(self)
        return offers

    def show(self, card: Card, reply: Reply) -> None:
        def on_response(response: Message) -> None:
            # If the client has gone, the answer comes at once, and the card must have been shown by then.
            in_thread(self._answer, card.id, response.get("result"))

        with self._lock:
            self._cards[card.id] = (card, reply)
            if not self._takes_requests:
                return self._send_away(card, getattr(self._here, "call", None))
        self._sent[card.id] = self._client.ask("elicitation/create", _form(card), on_response)
        return None

    def withdraw(self, card: Card, answer: str) -> None:
        with self._lock:
            self._cards.pop(card.id, None)
        if self._client.forget(id := self._sent.pop(card.id, None)):
            self._client.send(jsonrpc.notification("notifications/cancelled", {"requestId": id}))

    def _send_away(self, card: Card, own: _OpenCall | None) -> None:
        """Without a handshake, a question can only be the result of a call: its own, or else one that is running."""
        running = [call for call in self._calls if call.ruling]
        for call in [own] if own else running:
            if call.client_id is not None and _offers_forms(member(call.params, "_meta", _CAPABILITIES)):
                self._away = {state: away for state, away in self._away.items() if away[0].is_waiting()}
                self._away[state := jsonrpc.own_id()] = (call, card.id)
                question = {"stopline": {"method": "elicitation/create", "params": _form(card)}}
                asking = {"resultType": "input_required", "inputRequests": question, "requestState": state}
                self._client.send(jsonrpc.result(call.client_id, asking))
                call.client_id, call.away_until = None, time.monotonic() + _RETRY_SECONDS
                return

    def _on_return(self, message: Message) -> None:
        params = message["params"]
        with self._lock:
            call, card_id = self._away.pop(params["requestState"], (None, ""))
            if call is None or not call.is_same_as(params):
                raise ProtocolError(jsonrpc.INVALID_PARAMS, "`requestState` is not that of a call that waits")
            call.client_id, call.away_until = message["id"], float("inf")
            if call.held:
                self._client.send({**call.held, "id": call.client_id})
        self._answer(card_id, member(params, "inputResponses", "stopline"))
        with self._lock:
            asked = {card_id for _, card_id in self._away.values()}
            for card, _ in [each for each in self._cards.values() if each[0].id not in asked][:1]:
                self._send_away(card, None)

    def _answer(self, card_id: str, outcome: Any) -> None:
        with contextlib.suppress(KeyError):
            card, reply = self._cards[card_id]
            answer = text_at(outcome, "content", "answer") if member(outcome, "action") == "accept" else "deny"
            is_valid = member(outcome, "action") and answer in card.for_remote().choices
            reply(answer if is_valid else "deny", "MCP client", failure="" if is_valid else "it gave no valid answer")


def _offers_forms(capabilities: Any) -> bool:
    modes = member(capabilities, "elicitation")
    return isinstance(modes, dict) and ("form" in modes or "url" not in modes)


def _form(card: Card) -> Message:
    """The client is the very party that is gated, so it is offered no answer that is stored."""
    choices = card.for_remote().choices
    answer = {
        "type": "string",
        "title": "Answer",
        "enum": choices,
        "enumNames": [card_text.label(card, choice) for choice in choices],
    }
    return {
        "message": f"Stopline asks ({card.kind.replace('_', ' ')}):\n{card_text.details(card)}",
        "requestedSchema": {"type": "object", "properties": {"answer": answer}, "required": ["answer"]},
    }


def _tool_error(call: _OpenCall, text: str) -> Message:
    failure = {"content": [{"type": "text", "text": text}], "isError": True}
    is_modern = member(call.params, "_meta", _CAPABILITIES) is not None
    return jsonrpc.result(call.message["id"], failure | ({"resultType": "complete"} if is_modern else {}))
