"""`stopline acp`: an agent in the sandbox, with the editor as the surface for its cards."""

import os
import time
from queue import SimpleQueue

from ...base import folders
from ...base.errors import StoplineError
from ...base.threads import in_thread
from ...session.plan import Options
from ...session.session import Session, run
from .. import jsonrpc, stdio
from ..jsonrpc import Message, Peer, ProtocolError, text_at
from ..mcp.nested import is_inside_a_session
from .gate import OPENING, AcpGate
from .helper import Helper

_HANDSHAKE_SECONDS = 60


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
        self.gate = AcpGate(editor, self.agent, self.session, helper)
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
                time.sleep(0.2)
                self._editor.close(1)
                raise
            self._moved.put("")
            status = self._run.session.wait()
        last = self._run
        stdio.see_out(
            self._editor, last.agent, last.gate.is_busy, last.reader, f"the agent has ended, with status {status}"
        )
        return status

    def _hear_editor(self) -> None:
        self._editor.listen(self._from_editor)
        stdio.wind_down(self._editor, self._run.agent, self._run.gate.is_busy, self._run.session.end)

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
