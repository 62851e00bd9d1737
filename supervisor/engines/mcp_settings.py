"""What the MCP servers in an engine's settings ask for."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..base.text import text_of
from .choices import parsed_settings

_TABLES = ("mcpServers", "mcp_servers", "mcp")
_REFERENCE = r"(?:\$\{?|\{env:)(\w+)"


class McpSettings(NamedTuple):
    named: frozenset[str]  # every variable that a server names
    sent: frozenset[str]  # those that the engine itself sends to a remote one, by the user's own settings
    urls: tuple[str, ...]


def mcp_settings(files: Iterable[str], cwd: str) -> McpSettings:
    """A relative path is a project's file."""
    named: set[str] = set()
    sent: set[str] = set()
    urls: list[str] = []
    for file in files:
        text = text_of(os.path.join(cwd, file))
        for server in _servers(parsed_settings(text, file)) if "mcp" in text else ():
            in_headers = {*re.findall(_REFERENCE, json.dumps(server.get("headers"), default=str))}
            in_headers |= _names_in(server.get("env_http_headers")) | _names_in(server.get("bearer_token_env_var"))
            named |= {*re.findall(_REFERENCE, json.dumps(server, default=str)), *_names_in(server.get("env_vars"))}
            named |= in_headers
            sent |= in_headers if os.path.isabs(file) else set()
            urls += [url for field in ("url", "httpUrl") if isinstance(url := server.get(field), str)]
    return McpSettings(frozenset(named), frozenset(sent), tuple(urls))


def _servers(settings: Any) -> Iterator[dict[str, Any]]:
    """At any depth, since some engines keep a table for each project."""
    for name, inner in settings.items() if isinstance(settings, dict) else ():
        if name in _TABLES and isinstance(inner, dict):
            yield from (server for server in inner.values() if isinstance(server, dict))
        else:
            yield from _servers(inner)


def _names_in(value: Any) -> set[str]:
    if isinstance(value, dict | list):
        return {name for inner in (value.values() if isinstance(value, dict) else value) for name in _names_in(inner)}
    return {value} if isinstance(value, str) else set()
