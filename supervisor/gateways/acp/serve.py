"""`stopline acp`: an agent in the sandbox, with the editor as the surface for its cards."""

import os
import threading
from collections.abc import Callable
from queue import SimpleQueue

from ...approval.card import Card, Surface
from ...base import folders
from ...base.errors import StoplineError
from ...base.threads import in_thread
from ...policy.model import Origin
from ...session.plan import Options
from ...session.session import Session, run
from .. import jsonrpc, stdio
from ..jsonrpc import Message, Peer, ProtocolError, member, objects, required_text, text_at
from ..mcp.nested import is_inside_a_session
from .editor import Editor, text_content
from .files_and_terminals import EditorTerminal, Files, Helper
from .gate import OPENING, AcpGate
from .permissions import Permissions

MAX_TERMINALS = 64
_MAX_SHOWN_CHARACTERS = 20_000
_HANDSHAKE_SECONDS = 60


class SessionServices(Permissions):
    def __init__(self, session: Session, helper: Helper, editor: Peer) -> None:
        super().__init__(session)
        self._helper, self._files = helper, Files(session, helper, editor)
        self._terminals: dict[str, tuple[str, EditorTerminal]] = {}  # with their conversations
        self._released: dict[str, str] = {}  # the end of their output, which a tool call may yet show
        self._lock = threading.Lock()

    def add_surface(self, place: Surface) -> None:
        self._session.services.add_surface(place)

    def dismiss(self, why: str, is_meant: Callable[[Card], bool]) -> None:
        self._approvals.dismiss(why, is_meant)

    def on_unanswered(self, card: Card, is_cancelled: bool) -> None:
        options = self._session.options
        if is_cancelled or (options.approver is None and options.wait is None):
            why = "the user cancelled the turn" if is_cancelled else "the editor gave no answer"
            self.dismiss(why, lambda other: other.id == card.id)

    def opening(self, params: Message) -> tuple[Message, str]:
        plan, notices = self._session.plan, []
        if plan.settings.autonomy.origin is Origin.CHANNEL_OTHER and params.get("mcpServers"):
            params = {**params, "mcpServers": []}
            notices.append("A session started by someone else's message gets no MCP servers.")
        more = params.get("additionalDirectories")
        for folder in map(str, [params["cwd"], *(more if isinstance(more, list) else ())]):
            if not folders.is_within(os.path.realpath(folder), plan.layout.workspace or "\0"):
                notices.append(
                    f"{folder} is outside this session's workspace ({plan.layout.workspace or 'it has none'}), "
                    "so work there asks. Start the agent in a project's folder to make that its workspace."
                )
        return params, "\n".join(notices)

    def begin_turn(self, text: str) -> str:
        return self._session.services.undo.on_prompt(text, is_from_editor=True)

    def perform(self, method: str, params: Message, cwd: str, editor_can: Message) -> Message:
        if method == "fs/read_text_file":
            return self._files.read(params, member(editor_can, "fs", "readTextFile") is True)
        if method == "fs/write_text_file":
            return self._files.write(params, member(editor_can, "fs", "writeTextFile") is True)
        if method == "terminal/create":
            with self._lock:
                if len(self._terminals) >= MAX_TERMINALS:
                    raise ProtocolError(jsonrpc.INTERNAL_ERROR, f"{MAX_TERMINALS} terminals are open; release one")
                made = EditorTerminal(self._session, self._helper, params, cwd or self._session.plan.cwd)
                self._terminals[id := f"terminal-{os.urandom(6).hex()}"] = (params["sessionId"], made)
            return {"terminalId": id}
        if method not in ("terminal/output", "terminal/wait_for_exit", "terminal/kill", "terminal/release"):
            raise ProtocolError(jsonrpc.METHOD_NOT_FOUND, f"the method {method[:100]} is not passed to the editor")
        if not (found := self._terminals.get(id := required_text(params, "terminalId"))):
            raise ProtocolError(jsonrpc.INVALID_PARAMS, "there is no such terminal")
        if method in ("terminal/output", "terminal/wait_for_exit"):
            return found[1].output() if method == "terminal/output" else found[1].wait()
        found[1].kill()
        if method == "terminal/release":
            with self._lock:
                self._released = dict([*self._released.items(), (id, _tail(found[1]))][-MAX_TERMINALS:])
                self._terminals.pop(id, None)
        return {}

    def shown(self, conversation: str, call: Message, editor: Editor) -> Message:
        items = objects(call.get("content"))
        ids = [text_at(item, "terminalId") for item in items]
        live = {id: found[1] for id in ids if (found := self._terminals.get(id))}
        if not live and self._released.keys().isdisjoint(ids):
            return call

        def content() -> list[Message]:
            texts = self._released | {id: _tail(terminal) for id, terminal in live.items()}
            return [text_content(texts[id]) if id in texts else item for id, item in zip(ids, items, strict=True)]

        for terminal in live.values():
            terminal.on_exit = lambda: editor.update(
                conversation, sessionUpdate="tool_call_update", toolCallId=call["toolCallId"], content=content()
            )
        return {**call, "content": content()}

    def stop_commands(self, conversation: str) -> None:
        for held_in, terminal in list(self._terminals.values()):
            if held_in == conversation:
                terminal.kill()


def _tail(terminal: EditorTerminal) -> str:
    return str(terminal.output()["output"])[-_MAX_SHOWN_CHARACTERS:]


class _Run:
    """One launch of the agent."""

    def __init__(self, options: Options, editor: Peer) -> None:
        (agent_in, to_agent), (from_agent, agent_out) = os.pipe(), os.pipe()
        helper = Helper(agent_in)
        os.close(agent_in)
        plan = stdio.plan_for(options)
        if plan.program is None:
            raise FileNotFoundError(options.command[0])
        self.session = Session(options._replace(streams=(helper.stdin.fileno(), agent_out, 2)), plan, helper.wrap)
        helper.introduce(self.session)
        os.close(agent_out)
        self.agent = stdio.inner_peer("agent", from_agent, to_agent, self.session.say)
        self.gate = AcpGate(editor, self.agent, SessionServices(self.session, helper, editor))
        self.session.services.approvals.on_cancel = self.gate.cancel_turn
        self.reader = in_thread(self.agent.listen, self.gate.from_inside)

    def better_folder(self, message: Message) -> str:
        """Some editors start their agents in the home folder, and name the project only with the first conversation."""
        if message["method"] not in OPENING or self.gate.folders or self.session.plan.layout.workspace:
            return ""
        cwd = text_at(message, "params", "cwd")
        return cwd if cwd.startswith("/") and os.path.isdir(cwd) and folders.find_workspace(cwd) else ""


class _AgentRelay:
    def __init__(self, options: Options) -> None:
        self._options, self._editor = options, stdio.outer_peer("editor")
        self._run = _Run(options, self._editor)
        self._moving_to = ""
        self._moved: SimpleQueue[str] = SimpleQueue()  # "" or what went wrong

    def serve(self) -> int:
        stdio.end_on_signals(lambda status, why: self._run.session.end(status, why))
        in_thread(self._hear_editor)
        status = self._run.session.wait()
        if self._moving_to:
            self._run.agent.give_up("the agent was started anew")
            # Files that the command names by relative paths must still be found.
            program, *words = self._options.command
            command = [os.path.abspath(word) if os.path.isfile(word) else word for word in words]
            program = os.path.abspath(program) if "/" in program else program
            try:
                self._run = _Run(self._options._replace(command=[program, *command], cwd=self._moving_to), self._editor)
            except StoplineError as error:
                self._moved.put(str(error))
                threading.Event().wait(0.2)
                self._editor.close(1)
                raise
            self._moved.put("")
            status = self._run.session.wait()
        last = self._run
        stdio.see_out(self._editor, last.agent, last.gate, last.reader, f"the agent has ended, with status {status}")
        return status

    def _hear_editor(self) -> None:
        self._editor.listen(self._from_editor)
        stdio.wind_down(self._editor, self._run.agent, self._run.gate, self._run.session.end)

    def _from_editor(self, message: Message) -> None:
        first = self._run
        if folder := first.better_folder(message):
            first.agent.wait_until_idle(_HANDSHAKE_SECONDS)
            self._moving_to = folder
            first.session.end(0, "")
            if problem := self._moved.get():
                raise ProtocolError(jsonrpc.INTERNAL_ERROR, problem)
            self._run.gate.replay(first.gate.handshake)
        self._run.gate.from_outside(message)


def serve(options: Options) -> int:
    if is_inside_a_session():
        raise StoplineError("this is inside a Stopline session, and sandboxes can't nest. Run the editor outside it")
    try:
        started = _AgentRelay(options)
    except FileNotFoundError:
        return run(options)  # It says that there is no such command.
    return started.serve()
