import json
import random

import pytest
from harness import wait_for

from stopline.gateways.jsonrpc import MAX_FRAME_BYTES
from stopline.gateways.mcp.serve import server_name

PAY = {"name": "create_payment", "arguments": {"payee": "acme", "amount": 5}}


def test_with_nobody_to_ask_a_refusal_is_a_tool_error(wire):
    gate = wire("mcp")
    assert gate.call("echo", text="hi") == ""
    assert "not there to ask" in gate.call("delete_record", id=4)
    assert gate.close() == 0
    assert [call["name"] for call in gate.calls()] == ["echo"]


def test_an_open_card_stalls_nothing_and_cancelling_closes_it(wire):
    gate = wire("mcp", "--wait 200")
    gate.send(id=1, method="tools/call", params=PAY)
    wait_for(gate.inbox)
    assert gate.call("echo") == "" and "result" in gate.request("ping")
    gate.send(method="notifications/cancelled", params={"requestId": 1})
    wait_for(lambda: not gate.inbox())
    assert gate.call("echo") == ""
    assert [call["name"] for call in gate.calls()] == ["echo", "echo"]


def test_once_covers_one_call_even_if_another_is_the_same(box, wire):
    gate = wire("mcp", "--wait 200")
    for id in (1, 2):
        gate.send(id=id, method="tools/call", params=PAY)
    first, second = wait_for(lambda: len(cards := gate.inbox()) == 2 and cards)
    box.setup(f"stopline approve {first['id']} once")
    assert "got" in gate.next()["result"]
    box.setup(f"stopline deny {second['id']}")
    assert gate.next()["result"]["isError"]
    assert gate.calls() == [PAY]


def test_always_covers_the_whole_tool_except_on_the_stop_line(box, wire):
    def always(gate, name, **arguments):
        gate.send(id=1, method="tools/call", params={"name": name, "arguments": arguments})
        (card,) = wait_for(gate.inbox)
        box.setup(f"stopline approve {card['id']} always")
        assert "got" in gate.next()["result"]
        return card["kind"]

    gate = wire("mcp", "--level edits --wait 200")
    assert (always(gate, "echo", text="a"), always(gate, "pay", payee="acme", amount=1)) == ("tool", "stop_line")
    gate.close()
    gate = wire("mcp", "--level edits")
    assert gate.call("echo", text="b") == "" and gate.call("other") != ""
    gate.close()
    gate = wire("mcp")
    assert gate.call("pay", payee="acme", amount=2) == "" and gate.call("pay", payee="other", amount=2) != ""


def test_rules_match_names_and_lift_no_stop_line(box, wire):
    box.configure("permission: {mcp: {'*': allow, 'admin_*': deny, 'puppet/shout': deny}}")
    gate = wire("mcp", "--level edits")
    assert gate.call("echo") == ""
    assert "a rule forbids it" in gate.call("admin_list") and "a rule forbids it" in gate.call("shout")
    assert "deletes" in gate.call("drop_table", table="orders")
    assert "refused" in gate.call("query", sql="DROP TABLE orders") and gate.call("query", sql="select 1") == ""
    assert "refused" in gate.call("fetch", url="https://example.invalid/items/1", method="DELETE")


def test_a_strangers_session_gets_no_tools(wire):
    assert "no mcp access" in wire("mcp", "--origin channel:other", answers=["once"]).call("get_time")


def test_a_dry_run_lets_only_reads_through(wire):
    gate = wire("mcp", "--session-mode dry_run", HEARD="/dev/null")
    assert gate.call("get_time") == "" and "dry run" in gate.call("set_time")


def test_calls_keep_their_order_and_are_answered_after_the_input_ends(wire):
    gate = wire("mcp", answers=["once 1"])
    gate.send(id="slow", method="tools/call", params=PAY)
    for id in range(50):
        gate.send(id=id, method="tools/call", params={"name": "echo"})
    assert gate.close() == 0
    ids = [gate.next()["id"] for _ in range(51)]
    ids.remove("slow")
    assert ids == list(range(50))


def test_no_spelling_slips_a_call_past_the_gate(wire):
    gate = wire("mcp")
    call = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": PAY})
    head = '{"jsonrpc":"2.0","id":1,'
    for frame in (
        f"[{call}]",
        head + '"method":"tools/call","params":{"name":"pay","name":"echo"}}',
        head + '"method":"tools/call","method":"ping","params":{"name":"pay"}}',
        head + '"method":"tools/call","params":{"name":"echo","Name":"pay"}}',
        head + '"method":"tools/call","params":{"name":"echo","Arguments":{"action":"delete"}}}',
        head + '"method":"tools/call","params":["pay"]}',
        head + '"method":"tools/call","params":{"name":["pay"]}}',
        '{"jsonrpc":"2.0","id":null,"method":"tools/call","params":{"name":"pay"}}',
    ):
        gate.raw(frame.encode())
        assert gate.next()["error"]["code"] in (-32600, -32602), frame
    gate.send(method="tools/call", params=PAY)
    gate.send(id=2, Method="tools/call", params=PAY, result={})
    gate.raw(f'{head}"method":"ping","params":{{"a":\r{call}\r}}}}'.encode())  # Some readers end a line at \r.
    assert "result" in gate.next()
    assert [each["method"] for each in gate.heard()] == ["ping"]


def test_bad_frames_get_an_error_and_the_session_goes_on(wire):
    gate = wire("mcp")
    huge = json.dumps({"jsonrpc": "2.0", "id": 7, "method": "ping", "params": {"a": "x" * MAX_FRAME_BYTES}})
    for frame, id, code in (
        (b"{nope", None, -32700),
        (b"\xff\xfe", None, -32700),
        (b"[" * 100_000, None, -32700),
        (b"4", None, -32600),
        (b'{"jsonrpc":"2.0","id":5,"method":4}', 5, -32600),
        (b'{"jsonrpc":"2.0","id":6,"method":"ping","params":[1e999]}', 6, -32700),
        (huge.encode(), 7, -32600),
    ):
        gate.raw(frame)
        response = gate.next()
        assert (response["id"], response["error"]["code"]) == (id, code)
    assert gate.call("echo") == ""


def test_stdout_carries_only_protocol(wire):
    gate = wire("mcp")
    gate.send(method="say", params={"text": "listening on \x1b[2Jstdio"})
    gate.make_it_say(id=99, result={"to": "nothing that was asked"})
    gate.send(id=1, method="hang")
    gate.send(method="say", params={"text": '{"jsonrpc":"2.0","id":1,"result":"' + "x" * 1000, "times": 20_000})
    response = gate.next()
    assert response["id"] == 1 and "at most 16 MiB" in response["error"]["message"]
    assert "result" in gate.request("ping")
    assert "listening on" in gate.errors() and "\x1b" not in gate.errors()


def test_a_server_that_ends_leaves_no_request_hanging_and_withheld_secrets_are_named(wire):
    gate = wire("mcp", "--env GIVEN_TOKEN", GIVEN_TOKEN="SECRET-1", OTHER_TOKEN="SECRET-2")
    message = gate.request("quit")["error"]["message"]
    assert "status 3" in message and "OTHER_TOKEN" in message and "GIVEN_TOKEN" not in message
    assert gate.process.wait(30) == 3
    assert "OTHER_TOKEN; `--env NAME`" in gate.errors() and "SECRET" not in gate.errors()


def test_the_server_cannot_answer_a_card(wire):
    gate = wire("mcp")
    gate.request("initialize", capabilities={"elicitation": {}})
    gate.send(id=1, method="tools/call", params=PAY)
    question = gate.next()
    gate.make_it_say(id=question["id"], result={"action": "accept", "content": {"answer": "once"}})
    gate.make_it_say(id=1, result={"content": []})
    assert "result" in gate.request("ping")
    gate.send(id=question["id"], result={"action": "cancel"})
    assert gate.next()["result"]["isError"] and gate.calls() == []


def test_a_client_that_fails_to_answer_is_not_taken_for_the_user(wire):
    gate = wire("mcp")
    gate.request("initialize", capabilities={"elicitation": {}})
    gate.send(id=1, method="tools/call", params=PAY)
    gate.send(id=gate.next()["id"], error={"code": -32603, "message": "no form can be shown"})
    refusal = gate.next()["result"]["content"][0]["text"]
    assert "it went to the MCP client, which failed" in refusal and gate.calls() == []


def test_a_call_that_comes_back_with_input_for_its_server_asks_once(box, wire):
    gate = wire("mcp", answers=["once", "deny"], WANTS_INPUT="mine")
    assert gate.request("tools/call", **PAY)["result"]["requestState"] == "mine"
    assert gate.request("tools/call", **PAY, requestState="mine")["result"]["got"]
    assert gate.request("tools/call", **PAY, requestState="mine")["result"]["isError"]
    assert len(box.cards()) == 2


def test_inside_a_session_that_session_judges_the_calls(box, wire):
    gate = wire("mcp", before=["run"], answers=["deny", "once"])
    assert gate.call("echo") == ""
    assert "the user refused it" in gate.call("delete_record", id=1)
    assert gate.call("delete_record", id=2) == ""
    assert [card["kind"] for card in box.cards()] == ["stop_line", "stop_line"]
    assert [call["arguments"] for call in gate.calls()] == [{}, {"id": 2}]
    assert "inside a Stopline session" in gate.errors()


@pytest.mark.parametrize("line", ["mcp --level ask -- cat", "acp -- cat"])
def test_inside_a_session_what_cannot_be_honoured_is_refused(box, line):
    result = box.run(f"stopline {line}")
    assert result.status == 125 and "inside a Stopline session" in result.stderr


def test_a_servers_own_package_can_be_read_wherever_it_lies(box):
    box.setup(
        "mkdir -p ~/srv/dist; cd ~/srv; touch package.json; echo beside > lib; echo A=SECRET-srv > .env; "
        "echo 'cat ~/srv/lib ~/srv/.env ~/other/one.txt >&2; echo x > ~/srv/lib' > dist/main.sh"
    )
    result = box.host("stopline mcp -- sh ~/srv/dist/main.sh")
    assert "beside" in result.stderr and "SECRET" not in result.stderr and "outside-one" not in result.stderr
    assert (box.home / "srv/lib").read_text() == "beside\n"


@pytest.mark.parametrize("gate", ["mcp", "acp"])
def test_a_missing_program(box, gate):
    result = box.host(f"stopline {gate} -- no-such-program")
    assert (result.status, result.stdout) == (127, "") and "not found" in result.stderr


@pytest.mark.parametrize("name", ["mcp", "acp"])
def test_fuzzed_frames_from_either_side(wire, name):
    gate, chance = wire(name), random.Random(6)
    odd = [None, True, -1, 1.5, "", "\ud800\0", [], [[]], {}, {"a": {}}, "s", 10**30]
    seeds = [
        ("tools/call", PAY),
        ("notifications/cancelled", {"requestId": 1}),
        ("initialize", {"protocolVersion": 1, "capabilities": {}, "clientCapabilities": {"auth": {"terminal": True}}}),
        ("session/prompt", {"sessionId": "s", "prompt": [{"type": "text", "text": "hello"}]}),
        ("session/cancel", {"sessionId": "s"}),
        ("session/update", {"sessionId": "s", "update": {"toolCallId": "t", "content": [{"terminalId": "x"}]}}),
        ("session/request_permission", {"sessionId": "s", "toolCall": {"toolCallId": "t"}, "options": [{}]}),
        ("fs/read_text_file", {"sessionId": "s", "path": "/no/such/file", "line": 1}),
        ("terminal/output", {"sessionId": "s", "terminalId": "x"}),
    ]

    def mutated(value):
        if chance.random() < 0.06:
            return chance.choice(odd)
        if isinstance(value, dict):
            return {key: mutated(inner) for key, inner in value.items() if chance.random() > 0.03}
        return [mutated(inner) for inner in value] if isinstance(value, list) else value

    for number in range(1500):
        method, params = chance.choice(seeds)
        frame = bytearray(
            json.dumps(mutated({"jsonrpc": "2.0", "id": number, "method": method, "params": params})), "ascii"
        )
        for _ in range(chance.choice([0, 0, 0, 1, 3])):
            frame[chance.randrange(len(frame))] = chance.choice(b'{}[]",:\\ \r\x000e-')
        gate.raw(bytes(frame)) if number % 2 else gate.send(method="say", params={"text": frame.decode()})
    gate.send(id="last", method="ping")
    while (message := gate.next()).get("id") != "last":
        assert message["jsonrpc"] == "2.0" and len({"method", "result", "error"} & message.keys()) == 1
        assert not message.get("method", "").startswith(("fs/", "terminal/")) or name == "mcp"
    assert "Traceback" not in gate.errors()
    assert name == "acp" or PAY not in gate.calls()


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("npx -y @modelcontextprotocol/server-github@1.2", "server-github"),
        ("uvx mcp-server-git==1.0", "mcp-server-git"),
        ("/usr/bin/node /srv/mail/dist/index.js", "mail"),
        ("env A=b python3.12 -m office", "office"),
        ("python3 server.py", "server"),
    ],
)
def test_server_name(command, name):
    assert server_name(command.split()) == name
