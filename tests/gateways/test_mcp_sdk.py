"""The SDK's client and server, which validate every message, with the gate between them."""

import asyncio

import pytest
from harness import STOPLINE
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

pytestmark = pytest.mark.parametrize("mode", ["legacy", "auto"])


@pytest.fixture
def use(box, program, mode):
    def run(calls, flags=(), **options):
        async def talk():
            words = ["mcp", *flags, "--", *program("mcp_server.py")]
            server = StdioServerParameters(command=STOPLINE, args=words, env=box.env, cwd=box.project)
            async with Client(server, mode=mode, **options) as client:
                assert client.protocol_version == {"legacy": "2025-11-25", "auto": "2026-07-28"}[mode]
                return [await client.call_tool(name, arguments) for name, arguments in calls]

        return [(result.is_error, result.content[0].text) for result in asyncio.run(talk())]

    return run


def test_calls_are_judged_and_the_server_is_confined(box, use):
    box.prepare(["deny", "deny", "deny", "once"])
    results = use(
        [
            ("tidy", {}),
            ("echo", {"text": "héllo"}),
            ("read_file", {"path": ".env"}),
            ("delete_file", {"path": str(box.other / "one.txt")}),
            ("delete_file", {"path": str(box.other / "two.txt")}),
        ],
        ["--approver", str(box.approver)],
    )
    assert [is_error for is_error, _ in results] == [True, False, False, True, False]
    assert [text for _, text in results[1:3]] == ["echo héllo", "Permission denied"]
    assert "the user refused it" in results[3][1]
    assert [card["kind"] for card in box.cards()] == ["stop_line", "key", "stop_line", "stop_line"]
    assert (box.project / "calls.txt").read_text() == "echo héllo\ndeleted\n"
    assert [path.name for path in box.other.iterdir()] == ["one.txt"]
    box.setup("stopline undo --yes")
    assert (box.other / "two.txt").read_text() == "outside-two\n"


def test_cards_reach_a_client_that_offers_elicitation(box, use):
    asked, answers = [], ["once", None, "once", "always"]

    async def elicit(context, params):
        asked.append(params)
        answer = answers.pop(0)
        return ElicitResult(action="accept", content={"answer": answer}) if answer else ElicitResult(action="decline")

    results = use(
        [
            ("send_email", {"to": "ann@example.invalid", "body": "hello"}),
            ("send_email", {"to": "bob@example.invalid", "body": "hello"}),
            ("read_file", {"path": str(box.other / "one.txt")}),
            ("send_email", {"to": "cat@example.invalid", "body": "hello"}),
        ],
        elicitation_callback=elicit,
    )
    assert [is_error for is_error, _ in results] == [False, True, False, True]
    assert results[2][1] == "outside-one\n"
    assert "ann@example.invalid" in asked[0].message
    assert asked[0].requested_schema["properties"]["answer"]["enum"] == ["once", "task", "deny", "cancel"]
    assert (box.project / "calls.txt").read_text() == "mailed ann@example.invalid\n"
