import json
import queue
import shlex
import shutil
import subprocess
import sys
import threading

import pytest
from harness import PROGRAMS, STOPLINE, wait_for


@pytest.fixture
def program(box):
    """Puts one of the tests' programs where a session may read it, and gives the command that starts it."""

    def place(name):
        return [sys.executable, shutil.copy(PROGRAMS / name, box.project)]

    return place


class Wire:
    """A client or editor that deals in raw frames."""

    def __init__(self, box, words, **env):
        self.box, self._frames, self._ids = box, queue.SimpleQueue(), iter(range(1000, 1 << 30))
        with open(box.root / "stderr", "w") as errors:
            self.process = subprocess.Popen(
                words, cwd=box.project, env=box.env | env, stdin=-1, stdout=-1, stderr=errors, start_new_session=True
            )
        threading.Thread(target=lambda: [*map(self._frames.put, self.process.stdout)], daemon=True).start()

    def raw(self, frame):
        self.process.stdin.write(frame + b"\n")
        self.process.stdin.flush()

    def send(self, **message):
        self.raw(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def next(self):
        return json.loads(self._frames.get(timeout=60))

    def request(self, method, **params):
        self.send(id=(id := next(self._ids)), method=method, params=params)
        response = self.next()
        assert response["id"] == id, response
        return response

    def call(self, name, **arguments):
        """The text of the refusal, or nothing if the server got the call."""
        result = self.request("tools/call", name=name, arguments=arguments)["result"]
        return result["content"][0]["text"] if result.get("isError") else ""

    def make_it_say(self, **message):
        self.send(method="say", params={"text": json.dumps({"jsonrpc": "2.0", **message})})

    def heard(self):
        path = self.box.project / "heard.jsonl"
        return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []

    def answer_to(self, id):
        return wait_for(lambda: [each for each in self.heard() if each.get("id") == id and "method" not in each])[0]

    def calls(self):
        return [each["params"] for each in self.heard() if each.get("method") == "tools/call"]

    def inbox(self):
        return json.loads(self.box.setup("stopline inbox --json"))

    def errors(self):
        return (self.box.root / "stderr").read_text()

    def close(self):
        self.process.stdin.close()
        return self.process.wait(60)


@pytest.fixture
def wire(box, program):
    """Starts a gate in front of the puppet. With `answers`, the scripted approver takes the cards."""
    started = []

    def start(gate, flags="", answers=None, before=(), **env):
        box.prepare(answers or [])
        approver = [] if answers is None else ["--approver", str(box.approver)]
        outer = [STOPLINE, *before, *approver, "--"] if before else []
        words = [STOPLINE, gate, *shlex.split(flags), *([] if before else approver), "--", *program("puppet.py")]
        started.append(Wire(box, [*outer, *words], **env))
        return started[-1]

    yield start
    for each in started:
        each.process.kill()
        each.process.wait()
