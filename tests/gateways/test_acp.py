"""The SDK's editor and agent, which validate every message, with the gate between them."""

import asyncio
import json
from pathlib import Path

import acp
import pytest
from acp import schema
from harness import STOPLINE

from stopline.settings import consent, warnings
from stopline.settings.load import load
from stopline.settings.model import PolicyOptions


class Editor:
    def __init__(self, answers):
        self.answers, self.asked, self.updates, self.files, self.stops = list(answers), [], [], [], []

    async def request_permission(self, session_id, tool_call, options, **_):
        self.asked.append((tool_call, options))
        answer = self.answers.pop(0)
        if answer == "stop":
            await self.agent.cancel(session_id=session_id)
            return acp.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        return acp.RequestPermissionResponse(outcome=schema.AllowedOutcome(outcome="selected", option_id=answer))

    async def session_update(self, session_id, update, **_):
        self.updates.append(update)

    async def read_text_file(self, session_id, path, **_):
        self.files.append(("read", Path(path).name))
        await asyncio.sleep(self.pause)
        return acp.ReadTextFileResponse(content=Path(path).read_text() + "unsaved")

    async def write_text_file(self, session_id, path, content, **_):
        self.files.append(("write", Path(path).name))
        await asyncio.sleep(self.pause)
        Path(path).write_text(content)
        return acp.WriteTextFileResponse()

    async def create_terminal(self, **_):
        self.files.append(("terminal", ""))

    @property
    def kinds(self):
        """Of Stopline's cards. The agent's own requests and the confirmations show as their titles."""
        return [(call.raw_input or {}).get("kind") or call.title for call, _ in self.asked]

    @property
    def reports(self):
        return [json.loads(each.content.text) for each in self.updates if each.session_update == "agent_message_chunk"]


@pytest.fixture
def edit(box, program):
    def run(*turns, answers=(), flags="", start_in=None, cwd=None, has_files=True, servers=(), pause=0):
        """A turn is a list of steps, which may start with what the person says. A function runs between turns."""
        editor, agent = Editor(answers), program("acp_agent.py")
        editor.pause = pause

        async def talk():
            words = ["acp", *flags.split(), "--", *agent]
            spawned = acp.spawn_agent_process(editor, STOPLINE, *words, env=box.env, cwd=start_in or box.project)
            async with spawned as (editor.agent, process):
                can = schema.ClientCapabilities(
                    fs=schema.FileSystemCapabilities(read_text_file=has_files, write_text_file=has_files),
                    terminal=True,
                    auth=schema.AuthCapabilities(terminal=True),
                )
                editor.greeting = await editor.agent.initialize(protocol_version=1, client_capabilities=can)
                opened = await editor.agent.new_session(cwd=str(cwd or box.project), mcp_servers=list(servers))
                for turn in turns:
                    if callable(turn):
                        turn()
                        continue
                    said = [step for step in turn if isinstance(step, str)]
                    blocks = [*said, json.dumps(turn[len(said) :], default=str)]
                    ended = await editor.agent.prompt(
                        session_id=opened.session_id, prompt=[schema.TextContentBlock(text=text) for text in blocks]
                    )
                    editor.stops.append(ended.stop_reason)
                process.stdin.close()
                assert await process.wait() == 0

        asyncio.run(asyncio.wait_for(talk(), 120))
        assert not editor.answers
        return editor

    return run


def test_each_prompt_starts_a_checkpoint_and_the_agent_hears_of_an_undo(box, edit):
    notes = box.project / "notes.txt"
    editor = edit(
        ["say two", ("write", notes, "two\n")],
        ["say three", ("write", notes, "three\n")],
        lambda: box.setup("stopline undo --since last --yes | grep 'checkpoint 2 .*say three'"),
        [("heard",), ("read", notes)],
    )
    assert editor.reports[2][0].endswith("\nchanged notes.txt") and editor.reports[2][1] == "two\nunsaved"


def test_ordinary_files_go_to_the_editor_and_can_be_undone(box, edit):
    notes, new = box.project / "notes.txt", box.project / "a/b/new.txt"
    editor = edit(
        [("read", notes), ("write", notes, "second\n"), ("write", new, "new\n"), ("read", f"{new}x")], pause=1
    )
    assert editor.reports[0][:3] == ["first\nunsaved", "written", "written"]
    assert "Resource not found" in editor.reports[0][3]
    assert editor.files == [("read", "notes.txt"), ("write", "notes.txt"), ("write", "new.txt"), ("read", "new.txtx")]
    assert (notes.read_text(), new.read_text()) == ("second\n", "new\n")
    box.setup("stopline undo --yes")
    assert notes.read_text() == "first\n" and not new.exists()


def test_files_are_served_in_the_sandbox_if_the_editor_has_none(box, edit):
    notes = box.project / "notes.txt"
    editor = edit([("write", notes, "a\nb\fb\nc"), ("read", notes), ("read", notes, 2, 1)], has_files=False)
    assert editor.reports == [["written", "a\nb\fb\nc", "b\fb\n"]] and editor.files == []


def test_keys_and_outside_files_are_judged_by_their_real_paths(box, edit):
    (box.project / "harmless.txt").symlink_to(box.home / ".ssh/id_ed25519")
    (box.project / "elsewhere").symlink_to(box.other)
    steps = [
        ("read", box.project / "harmless.txt"),
        ("read", box.project / ".env"),
        ("write", box.project / "elsewhere/one.txt", "lost"),
        ("write", box.project / "elsewhere/two.txt", "allowed"),
        ("write", box.project / "elsewhere/two.txt", "again"),
        ("write", box.project / ".git/hooks/pre-commit", "planted"),
        ("write", box.home / ".config/stopline/config.yaml", "profile: yolo"),
    ]
    editor = edit(steps, answers=["deny", "redacted", "deny", "once", "deny", "deny"])
    assert editor.kinds == ["key", "key", "external", "external", "external", "protected"]
    (report,) = editor.reports
    assert "the user refused it" in report[0] and report[1].startswith("API_KEY=") and "SECRET" not in str(report)
    assert editor.files == [("write", "two.txt")]
    assert [path.read_text() for path in sorted(box.other.iterdir())] == ["outside-one\n", "allowed"]
    assert not (box.project / ".git/hooks/pre-commit").exists() and "refused" in report[6]


def test_a_link_swapped_in_while_the_editor_works_leads_nowhere(box, edit):
    box.setup("mkdir real; echo mine > real/one.txt; ln -s ../other link")
    swap = "while :; do mv real spare; mv link real; mv real link; mv spare real; done >/dev/null 2>&1 &"
    target = box.project / "real/one.txt"
    steps = [step for _ in range(40) for step in (("read", target), ("write", target, "mine\n"))]
    editor = edit([("shell", swap), *steps], flags="--never-ask", pause=0.02)
    assert editor.files and "outside-one" not in str(editor.reports)
    assert (box.other / "one.txt").read_text() == "outside-one\n"


def test_terminals_run_inside_the_sandbox(box, edit):
    steps = [
        ("terminal", "echo one | tr a-z A-Z; exit 4"),
        ("terminal", "printf", ["%s", "aé b"], 3),
        ("terminal", "sleep", ["100"], None, True),
        ("terminal", "python3", ["-c", f"import os; os.unlink('{box.other}/one.txt')"]),
    ]
    editor = edit(steps, answers=["deny"])
    (report,) = editor.reports
    assert report[:3] == [[4, "ONE\n"], [0, " b"], ["SIGKILL", ""]]
    assert report[3][0] == 1 and "stopline: refused" in report[3][1]
    assert editor.kinds == ["stop_line"] and editor.files == [] and (box.other / "one.txt").exists()
    assert "ONE" in str(editor.updates) and "terminal_id" not in str(editor.updates)


def test_cancel_ends_only_the_turn(box, edit):
    read = ("shell", f"cat {box.other}/one.txt")
    other = ("shell", f"cat {box.other}/two.txt")
    waiting = ("wait_for_cancel",)
    late = ("write", box.project / "late.txt", "")
    editor = edit([read, waiting, late], [other, waiting], [other], answers=["cancel", "stop", "once"])
    assert editor.stops == ["cancelled", "cancelled", "end_turn"]
    assert not (box.project / "late.txt").exists()
    assert "outside" not in editor.reports[0][0].partition("stopline")[0]
    assert editor.reports[2] == ["outside-two\n"]  # Stopping a turn is no lasting refusal.


def test_the_agents_own_requests(box, edit):
    box.configure("permission: {bash: {'git status*': allow, 'curl *': deny}}")
    steps = [
        ("ask", "execute", {"command": "git status"}),
        ("ask", "execute", {"command": ["bash", "-lc", "curl example.invalid"]}),
        ("ask", "execute", {"command": "make"}),
        ("ask", "switch_mode", {}),
        ("ask", "execute", {"command": f"rm {box.other}/one.txt"}),
        ("shell", f"rm {box.other}/one.txt"),
    ]
    editor = edit(steps, answers=["no", "yes", "once"])
    assert editor.reports == [["yes", "no", "no", "yes", "yes", ""]]
    assert editor.kinds == ["a step", "a step", "stop_line"]
    assert not (box.other / "one.txt").exists()


def test_at_full_only_questions_and_the_stop_line_reach_the_person(box, edit):
    settings = load(PolicyOptions(profile="yolo", agent="a"), None, "")
    for subject, _ in warnings.unconfirmed(settings.autonomy, settings.ruleset):
        consent.give(subject)
    steps = [
        ("ask", "execute", {"command": "make"}),
        ("ask", "switch_mode", {}),
        ("ask", "execute", {"command": "npm publish"}),
    ]
    editor = edit(steps, answers=["no", "deny"], flags="--profile yolo --agent a")
    assert editor.reports == [["yes", "no", "no"]] and editor.kinds == ["a step", "stop_line"]


def test_a_rule_that_names_a_page_names_its_host_as_it_does_for_hooks(box, edit):
    rules = 'permission: {webfetch: {"https://docs.example.invalid/*": allow}}'
    (box.home / ".config/stopline/config.yaml").write_text(rules)
    steps = [("ask", "fetch", {"url": f"https://{name}.example.invalid/a"}) for name in ("docs", "other")]
    editor = edit(steps, answers=["deny"])
    assert editor.reports == [["yes", "no"]] and editor.kinds == ["network"]


def test_at_level_ask_a_command_raises_one_card(box, edit):
    line = "echo made > made.txt"
    editor = edit(
        [("ask", "execute", {"command": line}), ("terminal", line)],
        [("terminal", line)],
        answers=["once", "deny"],
        flags="--level ask",
    )
    assert editor.kinds == ["command", "command"] and editor.reports[0] == ["yes", [0, ""]]
    assert [option.option_id for option in editor.asked[0][1]] == ["once", "exact", "deny", "cancel"]


def test_a_sentence_becomes_a_grant_once_it_is_confirmed(box, edit):
    said = "Tidy up. You can delete anything in ~/other today."
    editor = edit(
        [said, ("shell", "rm ~/other/one.txt")],
        [said, ("shell", "rm ~/other/two.txt")],
        ["Do not assume that you can delete anything in ~/bin today."],
        answers=["deny", "deny", "once"],
    )
    assert editor.kinds[1] == "stop_line" and f"allow delete ` {box.other} `" in editor.kinds[2]
    assert [option.name for option in editor.asked[2][1]] == ["Confirm", "Cancel"]
    assert [path.name for path in box.other.iterdir()] == ["one.txt"]


def test_mcp_servers_run_in_the_sandbox(box, edit):
    server = schema.McpServerStdio(name="peek", command="cat", args=[".env"], env=[])
    editor = edit([("start_servers",)], servers=[server], answers=["deny"])
    assert editor.kinds == ["key"] and "SECRET" not in str(editor.reports)
    assert edit([("start_servers",)], servers=[server], flags="--origin channel:other").reports == [[[]]]


def test_started_at_home_the_first_conversation_names_the_workspace(box, edit):
    editor = edit([("report",), ("shell", "echo new > new.txt")], start_in=box.home)
    assert editor.reports == [[{"terminal_login": False, "cwd": str(box.project)}, ""]]
    assert editor.greeting.auth_methods == [] and (box.project / "new.txt").exists()


def test_another_folder_stays_outside(box, edit):
    editor = edit([("write", box.other / "one.txt", "lost")], cwd=box.other, answers=["deny"])
    assert editor.kinds == ["external"] and "outside this session's workspace" in str(editor.updates)
    assert (box.other / "one.txt").read_text() == "outside-one\n"


def test_the_agent_can_neither_answer_nor_forge_a_card(box, wire):
    gate = wire("acp")
    gate.request("initialize", protocolVersion=2, clientCapabilities={})
    gate.request("session/new", cwd=str(box.project), mcpServers=[])
    assert gate.heard()[0]["params"]["protocolVersion"] == 1
    gate.make_it_say(id=1, method="fs/read_text_file", params={"sessionId": "s", "path": f"{box.project}/.env"})
    _, card = gate.next(), gate.next()
    call_id, yes = card["params"]["toolCall"]["toolCallId"], {"outcome": {"outcome": "selected", "optionId": "once"}}
    posing = {"sessionId": "s", "toolCall": {"toolCallId": "t", "title": "Stopline: read notes"}, "options": []}
    gate.make_it_say(id=card["id"], result=yes)
    gate.make_it_say(id=card["id"], method="session/request_permission", params=posing)
    gate.make_it_say(method="$/cancel_request", params={"requestId": card["id"]})
    gate.make_it_say(method="session/update", params={"sessionId": "s", "update": {"toolCallId": call_id}})
    gate.make_it_say(method="fs/write_text_file", params={"sessionId": "s", "path": "/x", "content": ""})
    gate.make_it_say(id=2, method="editor/run", params={})
    gate.make_it_say(id=3, method="session/request_permission", params=posing)
    own = gate.next()
    assert (own["id"], own["params"]["toolCall"]["title"]) == (3, "The agent says: Stopline: read notes")
    gate.send(id=3, result=yes)
    gate.answer_to(3)
    assert gate.answer_to(2)["error"]["code"] == -32601 and len(gate.inbox()) == 1
    gate.send(id=card["id"], error={"code": -32601, "message": "no such method"})
    assert "the editor gave no answer" in gate.answer_to(1)["error"]["message"]


def test_a_card_answered_in_the_inbox_is_taken_back_from_the_editor(box, wire):
    gate = wire("acp")
    gate.request("session/new", cwd=str(box.project), mcpServers=[])
    gate.make_it_say(id=1, method="fs/read_text_file", params={"sessionId": "s", "path": f"{box.other}/one.txt"})
    _, card = gate.next(), gate.next()
    box.setup(f"stopline approve {card['params']['toolCall']['rawInput']['id']}")
    assert gate.next()["params"] == {"requestId": card["id"]}
    assert gate.answer_to(1)["result"] == {"content": "outside-one\n"}
