"""What `vm/run` promises. A boot is slow, so each machine answers several questions."""

import json
import os
import shutil
import subprocess
import termios
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from harness import wait_for

pytestmark = [pytest.mark.vm, pytest.mark.timeout(600)]

EVERY_BYTE = bytes(range(256)) * 4096
TOUR = r"""
cat
say() { echo "$1=$2" > /dev/stderr; }
say argument "$1"; say uid "$(id -u)"; say kernel "$(uname -r)"; say cwd "$PWD"
say variables "$GIVEN/$PASSED/$UNPASSED"
say capabilities "$(awk '/CapEff/ { print $2 }' /proc/self/status)"
say yama "$(cat /proc/sys/kernel/yama/ptrace_scope)"
say userns "$(unshare --user true 2>/dev/null && echo on || echo off)"
say interfaces "$(ls /sys/class/net)"
say home "$(cat ~/.config/brought; ls -A ~ | grep -c left)"
say checkout "$(python -P -c 'import stopline.base.errors as e; print(e.MARK)')"
echo changed > kept; rm doomed; echo new > new; say changes "$(cat kept new | xargs)"
echo outside > ~/outside; say guarded "$(stopline run -- cat ~/outside 2>/dev/null || echo refused)"
sleep 600 &
exit 42
"""


@pytest.fixture(scope="module")
def tour(vm, tmp_path_factory):
    """From a copy of the checkout, in a folder that only its owner can enter."""
    root = tmp_path_factory.mktemp("closed")
    root.chmod(0o700)
    for folder in ("vm", "supervisor", "profiles", "shims"):
        shutil.copytree(vm.checkout / folder, root / "checkout" / folder)
    with open(root / "checkout/supervisor/base/errors.py", "a") as file:
        file.write("MARK = 'the copy'\n")
    for name in ("home/.config/brought", "home/left", "project/kept", "project/doomed"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("host")
    before = contents(root)
    done = vm.run(
        *("--kernel", "6.1", "--yama", "--no-userns", "--log", root / "log", "--bring", root / "home/.config/brought"),
        *("--env", "GIVEN=a b", "--env", "PASSED", "--", "bash", "-c", TOUR, "tour", "'$x` \"--log"),
        program=root / "checkout/vm/run",
        cwd=root / "project",
        env={"HOME": str(root / "home"), "STOPLINE_VM_CACHE": str(cache()), "PASSED": "c", "UNPASSED": "d"},
        stdin=EVERY_BYTE,
    )
    assert done.returncode != 125, done.stderr.decode()
    said = dict(line.partition("=")[::2] for line in done.stderr.decode().splitlines())
    return SimpleNamespace(root=root, before=before, done=done, said=said)


def contents(root):
    return {
        path: (path.stat().st_mode, path.stat().st_uid, path.is_file() and path.read_bytes())
        for path in root.rglob("*")
    }


def cache():
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "stopline-vm")
    return Path(os.environ.get("STOPLINE_VM_CACHE") or usual)


def test_arguments_streams_and_status_pass_unchanged(tour):
    assert (tour.done.returncode, tour.said["argument"]) == (42, "'$x` \"--log")
    assert tour.done.stdout == EVERY_BYTE


def test_the_command_is_unprivileged_and_runs_here_with_this_checkout(tour):
    assert int(tour.said["uid"]) > 0
    assert int(tour.said["capabilities"], 16) == 0
    assert (tour.said["cwd"], tour.said["checkout"]) == (str(tour.root / "project"), "the copy")


def test_the_switches_take_effect(tour):
    assert tour.said["kernel"].startswith("6.1.")
    assert (tour.said["yama"], tour.said["userns"], tour.said["interfaces"]) == ("1", "off", "lo")


def test_only_what_was_named_is_brought_along(tour):
    assert (tour.said["variables"], tour.said["home"]) == ("a b/c/", "host0")


def test_the_guests_changes_never_reach_the_host(tour):
    assert tour.said["changes"] == "changed new"
    after = contents(tour.root)
    del after[tour.root / "log"]
    assert after == tour.before


def test_the_sessions_log_comes_back(tour):
    events = [json.loads(line) for line in (tour.root / "log").read_text().splitlines()]
    assert tour.said["guarded"] == "refused"
    assert any(event.get("verdict") == "deny" and event["target"].endswith("/outside") for event in events)


def test_with_landlock_off_stopline_refuses_and_names_the_remedy(vm, tour):
    image = next(cache().glob("v1/6.1/boot/vmlinuz-*"))
    script = "unshare --user echo userns; stopline run -- echo ran; echo $?; stopline doctor"
    done = vm.run("--kernel", image, "--no-landlock", "--", "sh", "-c", script)
    assert done.stdout.startswith(b"userns\n125\nMISSING Landlock"), done.stderr
    assert b"Landlock is not available: it is turned off" in done.stderr
    assert (b"lsm=" in done.stderr, b"Traceback" in done.stderr) == (True, False)


def test_a_card_is_answered_at_the_terminal_and_the_machine_ends_with_the_harness(vm, tmp_path):
    master, slave = os.openpty()
    termios.tcsetwinsize(slave, (30, 100))
    os.set_blocking(master, False)
    screen = bytearray()

    def shows(text):
        screen.extend(os.fdopen(master, "rb", 0, closefd=False).read() or b"")
        assert harness.poll() is None, screen
        return text in screen

    script = "stty size; echo the-content > ~/outside; stopline run -- cat ~/outside; sleep 600"
    command = [vm.program, "--kernel", "6.12", "--", "sh", "-c", script]
    env = vm.env | {"TERM": "xterm", "TMPDIR": str(tmp_path)}
    (project := tmp_path / "project").mkdir()
    with subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave, cwd=project, env=env) as harness:
        try:
            wait_for(lambda: shows(b"~/outside"), 400)
            assert b"30 100" in screen
            assert b"the-content" not in screen
            time.sleep(3)  # A card ignores keys at first.
            os.write(master, b"\x1b[B\r")  # the first answer: once
            wait_for(lambda: shows(b"the-content"), 60)
            machine = psutil.Process(harness.pid).children(recursive=True)
            assert any(process.name().startswith("qemu") for process in machine)
        finally:
            harness.kill()
    wait_for(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in machine), 60)


def test_a_time_limit_ends_the_machine(vm, tour, tmp_path):
    done = vm.run("--timeout", "3", "--", "sleep", "600", env={"TMPDIR": str(tmp_path)})
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (124, b"vm: timed out\n", [])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--kernel", "5.4"], "no kernel '5.4'"),
        (["--kernel", "README.md"], "the machine stopped"),
        (["--env", "NOT_SET_ANYWHERE"], "no such variable"),
        (["--bring", "/etc/passwd"], "no such file or folder in"),
        (["--log", "/no/such/folder/log"], "/no/such/folder/log"),
    ],
)
def test_bad_input_is_named(vm, options, said):
    done = vm.run(*options, "--", "true")
    assert (done.returncode, said in done.stderr.decode()) == (125, True), done.stderr


def test_a_mirror_that_is_not_signed_is_refused(vm, tmp_path):
    index = tmp_path / "mirror/dists/bookworm/main/binary-amd64/Packages"
    index.parent.mkdir(parents=True)
    index.write_text("Package: linux-image-6.1.0-1-amd64\nVersion: 1\nArchitecture: amd64\nFilename: k.deb\nSize: 1\n")
    (tmp_path / "mirror/dists/bookworm/Release").write_text("Suite: bookworm\nComponents: main\n")
    done = vm.run("--mirror", f"file:{tmp_path}/mirror", "--", "true", env={"STOPLINE_VM_CACHE": str(tmp_path)})
    assert (done.returncode, b"not signed" in done.stderr) == (125, True), done.stderr
    assert os.listdir(tmp_path / "v1") == ["lock"]
