"""From a call of an MCP tool to its requests, for `stopline mcp` and the engines' hooks alike."""

import itertools
import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

from ..base.errors import StoplineError
from ..commands.index import payment_hosts
from ..policy.command_rules import covered_by_a_command
from ..policy.grants import carrying_out
from ..policy.model import MCP, READ_ONLY, Effect, Kind, Request
from .commands import Commands
from .tool_meaning import ToolCall

_MAX_TARGET_CHARACTERS = 200
_MAX_PLACES = 200
_MAX_EQUIVALENTS = 1000
_REASONS = {
    "delete": "it deletes something through a tool",
    "pay": "it moves money",
    "message": "it sends a message",
    "post": "it posts where others will read it",
}
_calls = itertools.count(1)


def call_requests(
    commands: Commands, cwd: str, name: str, arguments: Any, annotations: Mapping[str, Any] | None, server: str
) -> list[Request]:
    """`name` may also be spelled `mcp__SERVER__TOOL`. The first request is the tool's own."""
    if name.startswith("mcp__") and name.count("__") > 1:
        _, server, name = name.split("__", 2)
    policy, call = commands.view.policy, ToolCall(name, arguments, annotations)
    meaning = call.meaning()
    spellings = [f"{server}/{name}", f"{server}_{name}", f"mcp__{server}__{name}"] if server else []
    rule, tightening = policy.rules.match("mcp", name, *spellings)
    tool = Request(
        Kind.TOOL,
        "tool",
        name,
        "it is an MCP tool, and this level asks about each",
        spellings[0] if server else name,
        rule,
        tightening,
        effects=covered_by_a_command(policy, []),
        traits=frozenset({MCP, READ_ONLY} if meaning.is_read else {MCP}),
        identity=(0, next(_calls)),  # Each call has a card of its own: two alike would pay twice.
    )
    if not meaning.action:
        if meaning.is_read:
            commands.note_reading(field.value for field in call.fields)
        equivalents = list(call.equivalents(arguments)) if meaning.is_sql_or_web else []
        if len(equivalents) > _MAX_EQUIVALENTS:
            raise StoplineError(f"a tool call may hold at most {_MAX_EQUIVALENTS:,} statements or URLs")
        found = [
            request._replace(identity=tool.identity, highlight=(), effects=request.effects + carrying_out([request]))
            for words in equivalents
            for request in commands.dangers_of_exec(words, cwd, {})
        ]
        return [tool, *found]
    stop_line = Request(
        Kind.STOP_LINE,
        meaning.action,
        _with_arguments(name, arguments),
        _REASONS[meaning.action],
        basis=f"{meaning.basis} (profiles/tools.yaml)",
        highlight=(name,),
        traits=frozenset({MCP}),
        identity=tool.identity,
    )
    stop_line = stop_line._replace(effects=carrying_out([stop_line]))
    if meaning.action == "delete":
        return [tool, *_deletes(commands, cwd, call, stop_line, server)]
    if meaning.action == "pay":
        reaches = tuple(Effect(Kind.STOP_LINE, "connect", host) for host in payment_hosts())
        amount = " ".join([*call.values("amount"), call.value("currency")]).strip()[:_MAX_TARGET_CHARACTERS]
        stop_line = stop_line._replace(reason=stop_line.reason + (f" ({amount})" if amount else ""))
        payees = [stop_line._replace(target=payee, place=payee) for payee in call.values("payee")]
        payees = payees if len(payees) <= _MAX_PLACES else []
        return [tool, *(request._replace(effects=request.effects + reaches) for request in payees or [stop_line])]
    return [tool, *commands.outgoing(call.draft(meaning.action, server), stop_line)]


def spelled_call(name: str, arguments: Any) -> str:
    return f"{name} {json.dumps(arguments, ensure_ascii=False)}" if arguments else name


def _with_arguments(name: str, arguments: Any) -> str:
    """A target that is cut short still stands for this call alone."""
    text = spelled_call(name, arguments)
    if len(text) <= _MAX_TARGET_CHARACTERS:
        return text
    import hashlib

    return f"{text[:_MAX_TARGET_CHARACTERS]}... #{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:16]}"


def _deletes(commands: Commands, cwd: str, call: ToolCall, stop_line: Request, server: str) -> Iterator[Request]:
    """A file of this machine is judged by its real path, so that the yes also answers for the server's own unlink."""
    named = [path for path in call.values("path") if "\0" not in path]
    paths = [os.path.join(cwd, os.path.expanduser(path)).rstrip("/") or "/" for path in named]
    if not paths or len(paths) > _MAX_PLACES or not all(map(os.path.lexists, paths)):
        folders = {os.path.dirname(os.path.normpath(path)) for path in named} - {""}
        holders = "/".join([*call.values("container"), *sorted(folders)])
        yield stop_line._replace(place=f"{server or call.name}: {holders}" if holders else "")
        return
    for path in paths:
        folder, last = os.path.split(path)
        real = os.path.realpath(path) if last in (".", "..") else os.path.join(os.path.realpath(folder), last)
        direct = commands.world.request("delete", real)
        if direct.kind.gravity > Kind.STOP_LINE.gravity:
            yield direct._replace(identity=stop_line.identity)
        denials = direct.rules_saying("deny")
        effects = (Effect(Kind.EXTERNAL, "read", real),) if os.path.isdir(real) else ()
        yield stop_line._replace(target=real, place=os.path.dirname(real), tightening=denials, effects=effects)
