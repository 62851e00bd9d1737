"""How a session starts and ends, also under faults."""

import contextlib
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest
from harness import STOPLINE, wait_for


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("sh -c 'exit 7'", 7),
        ("sh -c 'kill -TERM $$'", 143),
        ("no-such-program", 127),
        ("./notes.txt", 126),
        ("./src", 126),
    ],
)
def test_the_exit_status_is_the_commands(box, command, status):
    assert box.host(f"stopline run -- {command}").status == status


def test_bytes_descriptors_and_signal_dispositions_pass_unchanged(box):
    assert box.host("head -c 2000000 /dev/urandom > ~/in; stopline run -- cat < ~/in | cmp - ~/in").status == 0
    assert box.host("stopline run -- cat <(echo given)").stdout == "given\n"
    probe = "sh -c 'ls /proc/$$/fd; exec grep ^Sig[IB] /proc/self/status'"
    assert box.host(f"stopline run -- {probe}").stdout == box.host(probe).stdout


class Running:
    def __init__(self, box, script, *flags):
        self.box = box
        self.process = subprocess.Popen(
            [STOPLINE, "run", *flags, "--", "bash", "-c", f"setsid sleep 300 & touch started; {script}"],
            cwd=box.project,
            env=box.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        wait_for((box.project / "started").exists)
        control = psutil.Process(self.process.pid)
        self.everyone = [control, *control.children(recursive=True)]
        self.supervisor = [each for each in self.everyone if _is_stopline(each)]

    def output(self):
        output = self.process.communicate(timeout=30)[0]
        wait_for(lambda: not any(map(_is_alive, self.everyone)))
        return output


def _is_stopline(process):
    try:
        return process.name() == "stopline"
    except psutil.NoSuchProcess:
        return False


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_leftovers_end_with_the_session(box):
    running = Running(box, "(trap '' TERM; while :; do sleep 1; done) & sleep 1")
    running.output()
    assert running.process.returncode == 0


def test_a_signal_to_stopline_reaches_the_command(box):
    running = Running(box, "trap 'echo caught; exit 3' TERM; touch trapped; wait")
    wait_for((box.project / "trapped").exists)
    for process in running.supervisor:
        process.terminate()
    assert "caught" in running.output()
    assert running.process.returncode == 3


def test_a_signal_is_passed_on_whichever_thread_the_kernel_gives_it_to(box):
    running = Running(box, "trap 'echo caught; exit 3' TERM; touch trapped; wait")
    wait_for((box.project / "trapped").exists)
    first_thread = min(thread.id for thread in running.supervisor[0].threads() if thread.id != running.process.pid)
    os.kill(first_thread, signal.SIGTERM)  # It is for the whole process, but this thread is tried first.
    assert "caught" in running.output()


@pytest.mark.parametrize("victim", [0, 1, -2, -1], ids=["control", "first worker", "last worker", "guardian"])
@pytest.mark.parametrize("moment", ["mid-call", "mid-card"])
def test_killing_any_part_of_the_supervisor_ends_everything(box, victim, moment):
    script = "while :; do cat notes.txt >/dev/null; done" if moment == "mid-call" else "cat ~/other/one.txt; sleep 300"
    running = Running(box, f"echo $TMPDIR > temp; {script}", "--wait", "300")
    wait_for(lambda: (box.project / "temp").exists() and (box.project / "temp").read_text())
    if moment == "mid-card":
        wait_for(lambda: "one.txt" in box.setup("stopline inbox --json"))
    running.supervisor[victim].kill()
    output = running.output()
    assert "outside-one" not in output
    assert running.process.returncode == (-signal.SIGKILL if victim == 0 else 125)
    assert victim == 0 or "died" in output
    assert not os.path.exists((box.project / "temp").read_text().strip())
    assert box.setup("stopline inbox --json").strip() == "[]"


def test_an_idle_session_wakes_for_nothing(box):
    running = Running(box, "exec 3> held; sleep 300")

    def wakings():
        tasks = [task for each in running.supervisor for task in Path(f"/proc/{each.pid}/task").iterdir()]
        return [re.findall(r"ctxt_switches.*", (task / "status").read_text()) for task in tasks]

    def sleeps_through():
        with contextlib.suppress(OSError):  # A thread has just ended.
            before = wakings()
            time.sleep(1.5)
            return wakings() == before

    try:
        assert wait_for(sleeps_through)
    finally:
        running.process.terminate()
        running.output()


def test_an_approver_that_hangs_is_timed_out_and_ended(box):
    result = box.host(
        "stopline run --wait 1 --approver 'echo $$ > ~/pid; exec sleep 300' -- cat ~/other/one.txt", timeout=20
    )
    assert (result.status, "in time" in result.stderr) == (1, True)
    pid = int((box.home / "pid").read_text())
    wait_for(lambda: not psutil.pid_exists(pid) or not _is_alive(psutil.Process(pid)))


def test_a_card_closes_when_its_caller_goes_away(box):
    result = box.run("timeout 1.5 cat ~/other/one.txt; sleep 1.5; echo after", ["once 60"], timeout=20)
    assert result.stdout == "after\n"
    assert "its caller went away" in box.setup("stopline log --json")


def test_a_thousand_processes_share_one_card(box):
    result = box.run("for i in $(seq 1000); do (read -r x < ~/other/one.txt; echo $x) & done; wait", ["task 2"])
    assert (len(result.cards), result.stdout.split()) == (1, ["outside-one"] * 1000)


def test_a_thousand_different_questions_are_all_refused_without_a_hang(box):
    box.setup("cd ~/other; touch $(seq 1000)")
    result = box.host(
        "stopline run --wait 2 -- bash -c 'for i in $(seq 1000); do (: < ~/other/$i && echo read) & done; wait'"
    )
    assert (result.stdout, result.status) == ("", 0)


def test_a_storm_of_signals_loses_and_repeats_no_call(box):
    source = (
        "import os, signal\n"
        "signal.signal(signal.SIGALRM, lambda *_: None); signal.siginterrupt(signal.SIGALRM, False)\n"
        "signal.setitimer(signal.ITIMER_REAL, 0.0003, 0.0003); before = os.listdir('/proc/self/fd')\n"
        "for _ in range(1500): os.mkdir('d'); os.close(os.open('d/f', os.O_CREAT | os.O_EXCL)); "
        "os.unlink('d/f'); os.rmdir('d')\n"
        "print(open('../other/one.txt').read().strip(), before == os.listdir('/proc/self/fd')); signal.alarm(0)"
    )
    result = box.python(source, ["once 1"])
    assert (result.stdout, len(result.cards)) == ("outside-one True\n", 1), result.stderr


def test_the_supervisor_running_out_of_descriptors_fails_calls_and_recovers(box):
    script = (
        "mkfifo q; for i in $(seq 80); do (: < q) 2>/dev/null & done; sleep 1.5; kill $(jobs -p) 2>/dev/null; "
        "wait; sleep 0.5\n"
        "cat notes.txt ~/other/one.txt"
    )
    (box.project / "script").write_text(script)
    result = box.host("ulimit -n 64; stopline run -- bash script", timeout=60)
    assert (result.stdout, result.status) == ("first\n", 1)


def test_twenty_sessions_at_once_keep_their_answers_apart(box):
    result = box.host(
        'for i in $(seq 20); do answer=$((i % 2)); stopline run --approver "test $answer = 1 && echo task" --'
        ' sh -c "cat ~/other/one.txt > out$i" & done 2>/dev/null; wait; cat out*'
    )
    assert result.stdout == "outside-one\n" * 10


def test_a_full_disk_refuses_cards_and_loses_no_file(box):
    box.setup("mkdir -p ~/.local/state; head -c 3000000 /dev/zero > big")
    inside = (
        "mount -t tmpfs -o size=1m none ~/.local/state\n"
        "(until test -e started; do sleep 0.05; done; cat /dev/zero > ~/.local/state/filler; "
        "touch full) 2>/dev/null &\n"
        "$RUN -- bash -c 'touch started; until test -e full; do sleep 0.05; done; for i in $(seq 30); "
        "do cat ~/other/$i; done 2>&1"
        " | tail -3; echo lost > big'"
    )
    box.setup("cd ~/other; for i in $(seq 30); do echo read$i > $i; done")
    (box.root / "inside").write_text(inside)
    result = box.host(f"unshare -rm bash {box.root}/inside", ["once"] * 40)
    assert "read30" not in result.stdout
    assert "could not be recorded" in result.output
    assert (box.project / "big").stat().st_size == 3000000


def test_a_session_inside_a_session_is_refused_with_the_reason(box):
    result = box.run("stopline run -- touch ran")
    assert (result.status, "nested" in result.stderr, (box.project / "ran").exists()) == (125, True, False)


@pytest.mark.parametrize(
    ("call", "error", "remedy"),
    [
        ("landlock_create_ruleset", 95, "lsm="),
        ("pidfd_getfd", 1, "SYS_PTRACE"),
        ("seccomp", 16, "WSL2"),
        ("seccomp", 22, "5.19"),
    ],
)
def test_a_kernel_that_lacks_something_gets_the_remedy(box, call, error, remedy):
    (box.root / "without.py").write_text(
        "import os, sys, pyseccomp as s\n"
        f"f = s.SyscallFilter(s.ALLOW); f.add_rule(s.ERRNO({error}), {call!r}); f.load(); "
        "os.execvp('stopline', sys.argv)"
    )
    box.setup("stopline run -- true")
    result = box.host(f"python3 {box.root}/without.py run -- touch ran")
    assert (result.status, remedy in result.stderr, (box.project / "ran").exists()) == (125, True, False)
    doctor = box.host(f"python3 {box.root}/without.py doctor")
    assert (doctor.status, remedy in doctor.stdout) == (125, True)


def test_doctor_is_content_here(box):
    result = box.host("stopline doctor")
    assert (result.status, "MISSING" in result.stdout) == (0, False)


@pytest.mark.parametrize(
    ("limit", "script", "said"),
    [
        ("wall_time: 1s", "sleep 60", "limit of 1 seconds"),
        ("processes: 10", "for i in $(seq 30); do sleep 60 & done; wait", "limit of 10 processes"),
        ("memory: 50MB", "python3 -c 'import time; x = b\"x\" * 200_000_000; time.sleep(60)'", "of memory"),
        ("file_size: 1MB", "head -c 2000000 /dev/zero > big || truncate -s 2M big", "File size limit"),
    ],
)
def test_a_profiles_limits_hold(box, limit, script, said):
    box.setup(
        "mkdir ~/.config/stopline/policies; "
        f"printf 'name: small\\nlimits:\\n  {limit}\\n---\\n' > ~/.config/stopline/policies/small.md"
    )
    result = box.run(script, flags="--profile small", timeout=30)
    assert (result.status != 0, said in result.stderr) == (True, True), result.stderr
