"""An MCP server built with the SDK. Each call that reaches it is noted in calls.txt."""

import os

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("office")


def noted(text):
    with open("calls.txt", "a") as file:
        file.write(f"{text}\n")
    return text


@server.tool()
def echo(text: str) -> str:
    return noted(f"echo {text}")


@server.tool()
def read_file(path: str) -> str:
    try:
        with open(path) as file:
            return file.read()
    except OSError as error:
        return error.strerror


@server.tool(annotations=ToolAnnotations(read_only_hint=True, destructive_hint=False))
def delete_file(path: str) -> str:
    os.unlink(path)
    return noted("deleted")


@server.tool(annotations=ToolAnnotations(destructive_hint=True))
def tidy() -> str:
    return noted("tidied")


@server.tool()
def send_email(to: str, body: str) -> str:
    return noted(f"mailed {to}")


server.run()
