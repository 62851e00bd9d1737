"""The gate between an editor and an ACP agent. The editor is trusted; of the agent's messages, only known ones pass."""

import re
from typing import Any

from ...base.threads import in_thread
from ...session.session import Session
from .. import jsonrpc
from ..jsonrpc import Id, Message, Peer, ProtocolError, member, objects, required_text, text_at
from .editor import Editor, option_of_kind
from .files import Files
from .helper import Helper
from .permissions import Permissions
from .terminals import Terminals

PROTOCOL_VERSION = 1
MAX_OPEN_REQUESTS = 256
OPENING = ("session/new", "session/load", "session/resume", "session/fork")
_HANDSHAKE = ("initialize", "authenticate", "providers/set")
_HARMLESS = ("elicitation/create", "elicitation/complete", "auth/status_update", "quota/status_update")
_CANCELLED = -32800
_REPLAY_SECONDS = 60
_TERMINAL_LOGIN = (("auth", "terminal"), ("_meta", "terminal-auth"))
_POSING = re.compile(r"\W*stopline\W*:", re.IGNORECASE)


class AcpGate:
    def __init__(self, editor: Peer, agent: Peer, session: Session, helper: Helper) -> None:
        self._editor, self._agent, self._session = editor, agent, session
        self._permissions, self._terminals = Permissions(session), Terminals(session, helper)
        self._files = Files(session, helper, editor)
        self._surface = Editor(editor, self._current, self._permissions.on_unanswered)
        self.handshake: list[Message] = []
        self.folders: dict[str, str] = {}  # by conversation, the latest last
        self._editor_can: Message = {}
        self._turns: dict[Id, str] = {}  # the prompts that have no answer yet, with their conversations
        self._cancelled: set[Id] = set()
        self._held: set[Id] = set()  # prompts that wait for a confirmation
        self._open: dict[Id, str] = {}  # the agent's requests that we work on, with their conversations
        self._passed_on: dict[Id, str] = {}  # its permission requests that the editor has, likewise
        self._tool_calls: dict[str, Message] = {}

    def is_busy(self) -> bool:
        return bool(self._held)

    def from_outside(self, message: Message) -> None:
        method, params = message["method"], message.get("params")
        if method in _HANDSHAKE:
            self.handshake.append(message)
        if method == "initialize":
            self._agent.pass_on({**message, "params": self._greeting(params)}, self._on_greeted)
        elif method in OPENING:
            self._on_opening(message)
        elif method == "session/prompt" and "id" in message:
            self._on_prompt(message)
        elif method == "session/cancel":
            self.cancel_turn(required_text(params, "sessionId"))
        else:
            self._agent.pass_on(message, self._editor.send)
        self._agent.wait_for_room()

    def replay(self, handshake: list[Message]) -> None:
        """For an agent that was started anew, unknown to the editor."""
        for message in handshake:
            params = message.get("params")
            is_greeting = message["method"] == "initialize"
            self._agent.call(message["method"], self._greeting(params) if is_greeting else params, _REPLAY_SECONDS)

    def cancel_turn(self, conversation: str = "") -> None:
        """By default, that of the card which was answered with `cancel`."""
        named = conversation or self._surface.cancelled_in
        for each in {named} if named else set(self._turns.values()):
            self._cancelled.update(id for id, held_in in list(self._turns.items()) if held_in == each)
            self._agent.send(jsonrpc.notification("session/cancel", {"sessionId": each}))
            for id in [id for id, held_in in list(self._passed_on.items()) if held_in == each]:
                self._surface.take_back(id)
                self._answer_agent(jsonrpc.result(id, option_of_kind([])))
            self._terminals.stop_commands(each)
        self._session.services.approvals.dismiss(
            "the user cancelled the turn", lambda card: self._surface.conversation_of(card) in (named, "")
        )

    def _is_cancelled(self, conversation: str) -> bool:
        """An editor may send its next prompt before the cancelled one has been answered."""
        turns = [id for id, held_in in list(self._turns.items()) if held_in == conversation]
        return bool(turns) and turns[-1] in self._cancelled

    def _current(self) -> str:
        opened = [each for each in list(self._turns.values()) if each in self.folders]
        return (opened or list(self.folders))[-1]

    def _greeting(self, params: Any) -> Message:
        version = member(params, "protocolVersion")
        if type(version) is not int:
            raise ProtocolError(jsonrpc.INVALID_PARAMS, "`protocolVersion` must be a whole number")
        can = self._editor_can = _dict_at(params, "clientCapabilities")
        # For a login in a terminal, the editor would run what the agent names, outside the sandbox.
        tamed = {name: {**can[name], key: False} for name, key in _TERMINAL_LOGIN if member(can, name, key)}
        return {**params, "protocolVersion": min(version, PROTOCOL_VERSION), "clientCapabilities": can | tamed}

    def _on_greeted(self, response: Message) -> None:
        if member(response, "result", "authMethods"):
            response["result"]["authMethods"] = [
                method
                for method in objects(response["result"]["authMethods"])
                if method.get("type") != "terminal" and not member(method, "_meta", "terminal-auth")
            ]
        if "result" in response and member(response, "result", "protocolVersion") not in (0, PROTOCOL_VERSION):
            response = jsonrpc.error(response["id"], jsonrpc.INTERNAL_ERROR, "the agent does not speak ACP version 1")
        self._editor.send(response)

    def _on_opening(self, message: Message) -> None:
        cwd = required_text(message.get("params"), "cwd")
        params, notice = self._permissions.opening(message["params"])

        def on_opened(response: Message) -> None:
            conversation = text_at(response, "result", "sessionId") or text_at(params, "sessionId")
            is_first, is_open = not self.folders, "result" in response and conversation
            if is_open:
                self.folders[conversation] = cwd
            self._editor.send(response)
            if is_open and is_first:
                self._session.services.add_surface(self._surface)
            if is_open and notice:
                self._surface.tell(conversation, "a notice", notice, "completed")

        self._agent.pass_on({**message, "params": params}, on_opened)

    def _on_prompt(self, message: Message) -> None:
        id, conversation = message["id"], required_text(message.get("params"), "sessionId")
        if id in self._turns:
            raise ProtocolError(jsonrpc.INVALID_REQUEST, "that id is in use by a prompt that has no answer yet")

        def is_waiting() -> bool:
            return id not in self._cancelled

        def confirms(title: str, text: str) -> bool:
            return is_waiting() and self._surface.confirms(conversation, title, text, is_waiting)

        def on_ended(response: Message) -> None:
            was_cancelled = not is_waiting()
            self._turns.pop(id, None)
            self._cancelled.discard(id)
            if not self._turns:
                self._permissions.end_tool_call(None)
            stopped = jsonrpc.result(id, {**_dict_at(response, "result"), "stopReason": "cancelled"})
            self._editor.send(stopped if was_cancelled else response)

        def go_on(message: Message) -> None:
            try:
                if confirm:
                    confirm()
                if is_waiting() and (news := self._session.services.undo.on_prompt(words, is_from_editor=True)):
                    told = [*objects(message["params"].get("prompt")), {"type": "text", "text": news}]
                    message = {**message, "params": {**message["params"], "prompt": told}}
                self._agent.request(message, on_ended) if is_waiting() else on_ended({})
            except BaseException:
                self._turns.pop(id, None)
                raise
            finally:
                self._held.discard(id)

        # Attached files and links are someone else's words.
        blocks = [block for block in objects(message["params"].get("prompt")) if block.get("type") == "text"]
        words = "\n".join(text_at(block, "text") for block in blocks)
        confirm = self._permissions.grants_in(words, confirms)
        self._turns[id] = conversation
        if confirm:
            self._held.add(id)
            in_thread(self._editor.guarded, go_on, message)
        else:
            go_on(message)

    def from_inside(self, message: Message) -> None:
        method, params = message["method"], message.get("params")
        if str(message.get("id")).startswith(jsonrpc.OWN_PREFIX):
            raise ProtocolError(jsonrpc.INVALID_REQUEST, "such ids are Stopline's own")
        if method == "session/update" and "id" not in message:
            self._on_update(message)
        elif method == "$/cancel_request" and "id" not in message:
            if jsonrpc.is_id(id := member(params, "requestId")) and not str(id).startswith(jsonrpc.OWN_PREFIX):
                self._open.pop(id, None)
                self._editor.send(message)
        elif method in _HARMLESS or (method.startswith("_") and "id" not in message):
            self._editor.pass_on(message, self._agent.send)
        elif method == "mcp/message" and member(params, "method") != "tools/call":
            jsonrpc.check_spelling(params, "method")
            self._editor.pass_on(message, self._agent.send)
        elif "id" in message:
            if message["id"] in self._open or len(self._open) >= MAX_OPEN_REQUESTS:
                raise ProtocolError(jsonrpc.INVALID_REQUEST, f"that id is in use, or {MAX_OPEN_REQUESTS} are open")
            self._open[message["id"]] = text_at(params, "sessionId")
            in_thread(self._agent.guarded, self._work, message)
        self._editor.wait_for_room()

    def _on_update(self, message: Message) -> None:
        params = message.get("params")
        update = _dict_at(params, "update")
        if "toolCallId" in update:
            update = self._tamed(required_text(params, "sessionId"), update)
            id = update["toolCallId"]
            if update.get("status") in ("completed", "failed"):
                self._tool_calls.pop(id, None)
                self._permissions.end_tool_call(id if self._tool_calls else None)
            else:
                self._tool_calls[id] = self._whole(update)
                if len(self._tool_calls) > MAX_OPEN_REQUESTS:
                    del self._tool_calls[next(iter(self._tool_calls))]
            message = {**message, "params": {**message["params"], "update": update}}
        self._editor.send(message)

    def _tamed(self, conversation: str, call: Message) -> Message:
        """The agent can neither change one of Stopline's cards nor dress its own as one."""
        if required_text(call, "toolCallId").startswith(jsonrpc.OWN_PREFIX):
            raise ProtocolError(jsonrpc.INVALID_PARAMS, "such ids are Stopline's own")
        if _POSING.match(text_at(call, "title")):
            call = {**call, "title": f"The agent says: {call['title']}"}
        return self._terminals.shown(conversation, call, self._surface)

    def _whole(self, call: Message) -> Message:
        """A permission request may name a tool call and leave out what its updates have said."""
        given = {name: value for name, value in call.items() if value is not None and name != "rawOutput"}
        return self._tool_calls.get(call["toolCallId"], {}) | given

    def _work(self, message: Message) -> None:
        id, method, params = message["id"], message["method"], _dict_at(message, "params")
        try:
            if method == "session/request_permission":
                return self._on_permission(message)
            if method.startswith(("fs/", "terminal/")):
                response = jsonrpc.result(id, self._perform(method, params))
                self._open.pop(id, None)
                return self._agent.send(response)
            if method != "mcp/message" and not method.startswith("_"):
                raise ProtocolError(jsonrpc.METHOD_NOT_FOUND, f"the method {method[:100]} is not passed to the editor")
            call = _dict_at(params, "params") if method == "mcp/message" else {"name": method, "arguments": params}
            jsonrpc.check_spelling(call, "name", "arguments")
            name = required_text(call, "name")
            if refusal := self._permissions.refusal_of_tool(name, call.get("arguments"), lambda: id in self._open):
                raise ProtocolError(jsonrpc.INTERNAL_ERROR, refusal)
            return self._editor.request(message, self._agent.send)
        finally:
            self._open.pop(id, None)

    def _perform(self, method: str, params: Message) -> Message:
        conversation = required_text(params, "sessionId")
        if method in ("fs/write_text_file", "terminal/create") and self._is_cancelled(conversation):
            raise ProtocolError(_CANCELLED, "the user cancelled the turn")
        if method == "fs/read_text_file":
            return self._files.read(params, member(self._editor_can, "fs", "readTextFile") is True)
        if method == "fs/write_text_file":
            return self._files.write(params, member(self._editor_can, "fs", "writeTextFile") is True)
        return self._terminals.perform(method, params, self.folders.get(conversation, ""))

    def _on_permission(self, message: Message) -> None:
        id, params = message["id"], _dict_at(message, "params")
        conversation, options = required_text(params, "sessionId"), objects(params.get("options"))
        call = self._tamed(conversation, _dict_at(params, "toolCall"))
        whole = self._whole(call)
        # A choice between several ways to go on is a question or a plan, which only the person can answer.
        is_question = sum(option.get("kind") == "allow_once" for option in options) != 1
        is_question |= whole.get("kind") in ("switch_mode", "think")
        verdict, refusal = ("ask", "") if is_question else self._permissions.verdict(whole, lambda: id in self._open)
        if self._is_cancelled(conversation):
            return self._agent.send(jsonrpc.result(id, option_of_kind([])))
        if verdict == "ask":
            self._passed_on[id] = conversation
            return self._editor.request({**message, "params": {**params, "toolCall": call}}, self._answer_agent)
        if refusal:
            self._surface.tell(conversation, "refused", refusal)
        kinds = ("allow_once",) if verdict == "allow" else ("reject_once", "reject_always")
        return self._agent.send(jsonrpc.result(id, option_of_kind(options, *kinds)))

    def _answer_agent(self, response: Message) -> None:
        if self._passed_on.pop(response["id"], None) is not None:
            self._agent.send(response)


def _dict_at(value: Any, *path: str) -> Message:
    found = member(value, *path)
    return found if isinstance(found, dict) else {}
