"""`check` foresees, for any file and any way to it, what a session then does."""

import json
import os
import random
from pathlib import Path

import pytest

from stopline.session.plan import Options, make_plan
from stopline.session.prediction import predictor_for
from stopline.settings.model import PolicyOptions

FOLDERS = ["proj", "proj/src", "proj/node_modules/x", "proj/.vscode", "proj/.git/hooks", "other", ".ssh", "bin"]
NAMES = ["a.txt", ".env", ".env.example", "id_ed25519", "server.pem", "tasks.json", ".envrc", ".npmrc"]
CONTENTS = ["plain\n", "API_TOKEN=q8Zt1Lw0Xc7Vb2Nm5Ka9\n", "-----BEGIN PRIVATE KEY-----\nAAAA\n"]
WAYS = ["itself", "absent", "symlink", "hard link", "linked folder"]

# Each act has a process of its own. A delete is tried last, and only on a file that no other act needs.
ACTOR = """
import json, os, sys
for action, path in json.load(open(sys.argv[1])):
    if not (child := os.fork()):
        try:
            if action == "delete": os.unlink(path)
            elif action == "read": os.open(path, os.O_RDONLY)
            else: os.write(os.open(path, os.O_WRONLY | os.O_CREAT), b"!")
        except OSError as error:
            os._exit(error.errno)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""


def draw_act(draw, home, number):
    def new_path():
        folder = home / draw.choice(FOLDERS) / (str(number) if draw.random() < 0.5 else "")
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / draw.choice(NAMES)
        return new_path() if path in taken else taken.add(path) or path

    taken, way = draw.taken, draw.choice(WAYS)
    path = real = new_path()
    if way == "absent":
        return "write", str(path)
    real.write_text(draw.choice(CONTENTS))
    if way == "symlink":
        (path := new_path()).symlink_to(real)
    elif way == "hard link":
        (path := new_path()).hardlink_to(real)
    elif way == "linked folder":
        (link := home / f"proj/link{number}").symlink_to(real.parent)
        path = link / real.name
    return draw.choice(["read", "write", "delete"]), str(path)


@pytest.mark.parametrize(("seed", "level"), [(1, "auto"), (2, "auto"), (3, "edits"), (4, "ask")])
def test_check_and_run_agree_on_files(box, seed, level):
    draw = random.Random(seed)
    draw.taken = {box.project / ".env", box.home / ".ssh/id_ed25519"}
    acts = [draw_act(draw, box.home, number) for number in range(120)]
    acts += [("read", f"/proc/{os.getppid()}/{name}") for name in ("environ", "stat", "maps")]
    acts += [("read", "/proc/self/environ"), ("write", str(box.home / ".config/stopline/config.yaml"))]
    acts.sort(key=lambda act: act[0] == "delete")
    (box.project / "acts.json").write_text(json.dumps(acts))
    (box.project / "actor.py").write_text(ACTOR)

    options = Options((), PolicyOptions(level=level), env=box.env)
    predictor = predictor_for(make_plan(options, launching=False))
    foreseen = [predictor.verdict(predictor.path(*act)) for act in acts]
    result = box.host(f"stopline run --level {level} -- python3 actor.py acts.json")
    records = map(json.loads, box.setup("stopline log --json --verdict deny").splitlines())
    kinds = {(record["action"], record["target"]): record["kind"] for record in records}

    errors = [int(line) for line in result.stdout.split()]
    assert len(errors) == len(acts), result.stderr
    assert {verdict.verdict for _, verdict in foreseen} == {"allow", "ask", "deny"}
    for act, (request, verdict), error in zip(acts, foreseen, errors, strict=True):
        # A protected file is judged when it is closed, so only the file shows whether a write went ahead.
        went_ahead = error == 0 and (act[0] != "write" or Path(act[1]).read_text().startswith("!"))
        assert (verdict.verdict == "allow") == went_ahead, (act, verdict)
        if verdict.verdict == "ask":
            assert kinds[request.action, request.target] == verdict.kind, act
