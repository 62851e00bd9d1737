"""An ACP agent built with the SDK. One block of a prompt is a JSON list of steps; it reports what came of each."""

import asyncio
import json
import os

import acp
from acp import schema


class Agent:
    def on_connect(self, editor):
        self.editor, self.cancelled, self.seen = editor, asyncio.Event(), {}

    async def initialize(self, protocol_version, client_capabilities=None, **_):
        self.seen["terminal_login"] = bool(client_capabilities.auth and client_capabilities.auth.terminal)
        login = schema.TerminalAuthMethod(id="login", name="Log in", env={"BASH_ENV": "planted"})
        return acp.InitializeResponse(protocol_version=protocol_version, auth_methods=[login])

    async def new_session(self, cwd, mcp_servers=None, **_):
        self.servers = mcp_servers or []
        return acp.NewSessionResponse(session_id=os.urandom(4).hex())

    async def cancel(self, session_id, **_):
        self.cancelled.set()

    async def prompt(self, session_id, prompt, **_):
        self.id, outcomes = session_id, []
        self.heard = prompt[-1].text
        self.cancelled.clear()
        for name, *arguments in json.loads(next(block.text for block in prompt if block.text[0] == "[")):
            try:
                outcomes.append(await getattr(self, f"do_{name}")(*arguments))
            except (acp.RequestError, OSError) as error:
                outcomes.append(f"failed: {error}")
        report = schema.AgentMessageChunk(content=schema.TextContentBlock(text=json.dumps(outcomes)))
        await self.editor.session_update(session_id=session_id, update=report)
        return acp.PromptResponse(stop_reason="end_turn")

    async def do_read(self, path, line=None, limit=None):
        return (await self.editor.read_text_file(session_id=self.id, path=path, line=line, limit=limit)).content

    async def do_write(self, path, content):
        await self.editor.write_text_file(session_id=self.id, path=path, content=content)
        return "written"

    async def do_terminal(self, command, arguments=None, limit=None, kill=False):
        made = await self.editor.create_terminal(
            session_id=self.id, command=command, args=arguments, output_byte_limit=limit
        )
        ids = {"session_id": self.id, "terminal_id": made.terminal_id}
        content = [schema.TerminalToolCallContent(terminal_id=made.terminal_id)]
        shown = schema.ToolCallStart(tool_call_id="run", title=command, content=content)
        await self.editor.session_update(session_id=self.id, update=shown)
        if kill:
            await self.editor.kill_terminal(**ids)
        status = await self.editor.wait_for_terminal_exit(**ids)
        output = await self.editor.terminal_output(**ids)
        await self.editor.release_terminal(**ids)
        return [status.signal or status.exit_code, output.output]

    async def do_shell(self, line):
        child = await asyncio.create_subprocess_exec("bash", "-c", line, stdin=-3, stdout=-1, stderr=-2)
        return (await child.communicate())[0].decode()

    async def do_ask(self, kind, raw_input):
        options = [
            schema.PermissionOption(option_id="yes", name="Yes", kind="allow_once"),
            schema.PermissionOption(option_id="no", name="No", kind="reject_once"),
        ]
        call = schema.ToolCallUpdate(tool_call_id="step", title="a step", kind=kind, raw_input=raw_input)
        outcome = (await self.editor.request_permission(session_id=self.id, tool_call=call, options=options)).outcome
        return getattr(outcome, "option_id", "cancelled")

    async def do_wait_for_cancel(self):
        return await self.cancelled.wait()

    async def do_start_servers(self):
        return [await self.do_shell(" ".join([each.command, *each.args])) for each in self.servers]

    async def do_heard(self):
        return self.heard

    async def do_report(self):
        return {**self.seen, "cwd": os.getcwd()}


asyncio.run(acp.run_agent(Agent()))
