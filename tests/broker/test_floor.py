"""The Landlock floor by itself: what still holds if the filter let a call through, or the broker were wrong."""

import errno
import json
import socket
import subprocess
import sys

from stopline.kernel import landlock

_PROBE = """
import json, os, socket, sys
from stopline.broker import confine

port, name, neighbour = int(sys.argv[1]), sys.argv[2], int(sys.argv[3])
acts = {
    "write": lambda: open("notes.txt", "a").write("x"),
    "create": lambda: open("new", "x"),
    "delete": lambda: os.unlink("../other/one.txt"),
    "rename": lambda: os.rename("../other/two.txt", "two.txt"),
    "mkdir": lambda: os.mkdir("folder"),
    "symlink": lambda: os.symlink("notes.txt", "link"),
    "list": lambda: os.listdir("../.ssh"),
    "environ": lambda: open(f"/proc/{neighbour}/environ"),
    "truncate": lambda: os.truncate("src/app.py", 0),
    "connect": lambda: socket.socket().connect(("127.0.0.1", port)),
    "bind": lambda: socket.socket().bind(("127.0.0.1", 0)),
    "abstract": lambda: socket.socket(socket.AF_UNIX).connect("\\0" + name),
    "signal": lambda: os.kill(neighbour, 15),
}
confine.seccomp.install = lambda filters: -1
confine.enter(confine.Command("", [], {}, ".", ""), None)
errors = dict.fromkeys(acts)
for what, act in acts.items():
    try:
        act()
    except OSError as error:
        errors[what] = error.errno
print(json.dumps(errors))
"""
_SINCE_ABI = {"truncate": 3, "connect": 4, "bind": 4, "abstract": 6, "signal": 6}


def test_with_no_broker_nothing_can_be_changed_or_reached(box):
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_server(f"\0{box.root}", family=socket.AF_UNIX),
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as neighbour,
    ):
        arguments = [str(server.getsockname()[1]), str(box.root), str(neighbour.pid)]
        errors = json.loads(subprocess.check_output([sys.executable, "-c", _PROBE, *arguments], env=box.env))
    covered = {what: error for what, error in errors.items() if landlock.abi() >= _SINCE_ABI.get(what, 0)}
    assert [what for what, error in covered.items() if error not in (errno.EACCES, errno.EPERM)] == []
    assert box.setup("git status --porcelain; ls ~/other").replace(
        " M src/app.py\n", "", "truncate" not in covered
    ) == ("one.txt\ntwo.txt\n")
    assert neighbour.returncode == 0 or "signal" not in covered
