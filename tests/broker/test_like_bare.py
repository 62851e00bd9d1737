"""Inside the workspace, nothing tells the broker from the kernel."""

import os
import sys
from pathlib import Path

import pytest

PROBE = Path(__file__).parents[1] / "support/probes/random_calls.py"
SEEDS = int(os.environ.get("STOPLINE_TEST_SEEDS", "25"))


def test_random_file_calls_give_the_same_results_errnos_and_tree(box):
    line = f"{sys.executable} ../random_calls.py {' '.join(map(str, range(SEEDS)))}"
    box.setup(f"cp {PROBE} .; mkdir bare guarded")
    bare = box.host(f"cd bare; {line}")
    guarded = box.run(f"cd guarded; {line}")
    assert (bare.status, guarded.status, guarded.cards) == (0, 0, []), guarded.stderr
    assert guarded.stdout.splitlines() == bare.stdout.splitlines()
    assert {"ENOENT", "EEXIST", "ELOOP", "ENOTDIR", "EISDIR", "ENOTEMPTY", "None"} <= set(
        bare.stdout.replace("'", "").split()
    )


@pytest.mark.parametrize(
    "script",
    [
        "echo one | cat /dev/stdin | tee /dev/stdout /dev/fd/1 | wc -l",
        "diff <(echo a) <(echo b); echo $?",
        "head -1 /proc/self/status; head -1 /proc/thread-self/status; ln -s /proc/self me; head -1 me/status; rm me",
        "ln -s /dev/fd fds; echo through 5>&1 >fds/5; exec 6<src; ls fds/6/; rm fds",
        "mkfifo q; for i in 1 2 3 4 5 6 7 8; do cat q & done; sleep 0.3; cat notes.txt; echo late > q; wait; rm q",
        "mkfifo q; echo early > q & sleep 0.3; cat q; wait; rm q",
        "mkfifo q; timeout 0.3 cat q; echo $?; sleep 0.1; timeout 0.3 sh -c 'echo x > q'; echo $?; rm q",
        "mkfifo q; (exec 3>q; sleep 0.3; echo slow >&3) & cat q; rm q",
        "script -qec 'tty >/dev/null && echo own > /dev/tty' /dev/null",
        "(cat /dev/tty) 2>&1 | grep -c 'No such device'",
        "mkdir gone; cd gone; rmdir ../gone; ls . | wc -l; touch x 2>&1 | grep -c 'No such'",
        "tar czf a.tgz src; mkdir x; tar xzf a.tgz -C x; cp -al x y; cp -a y z; cat z/src/app.py; rm -r a.tgz x y z",
        "printf 'echo no shebang' > s; chmod +x s; ./s; rm s; ./s 2>/dev/null; echo $?",
        "for i in $(seq 60); do cp /bin/true t$i && ./t$i || echo failed; rm t$i; done",
        "ulimit -n 5; cat notes.txt 3<notes.txt 4<notes.txt 2>&1 | grep -c -i 'error 24\\|too many'",
        "for mask in 077 002 027; do umask $mask; : > m; (umask 0; : > n); stat -c %a m n; rm m n; done",
        "ln -s made l; (set -C; echo a > l) 2>&1 | grep -c exist; echo b > l; cat made; rm l made",
        "echo a >> /dev/null; cat /dev/null; dd of=/dev/null conv=excl 2>&1 | grep -c exists; ls /dev/null/ 2>&1",
        "flock notes.txt flock -n notes.txt true; echo $?",
        "ps -o comm= -p $$; nice -n 3 nice; touch /dev/null; echo $?",
    ],
)
def test_shell_lines_behave_as_they_do_bare(box, script):
    bare, guarded = box.host(script), box.run(script)
    assert (guarded.stdout, guarded.status, guarded.cards) == (bare.stdout, bare.status, []), guarded.stderr


def test_a_handled_signal_interrupts_a_blocked_open(box):
    result = box.python(
        "import os, signal\n"
        "def ring(*_): raise TimeoutError\n"
        "os.mkfifo('q'); signal.signal(signal.SIGALRM, ring); signal.setitimer(signal.ITIMER_REAL, 0.2)\n"
        "try: open('q')\n"
        "except TimeoutError: print('interrupted')"
    )
    assert result.stdout == "interrupted\n"


def test_openat2_keeps_the_limits_that_the_caller_sets(box):
    source = (
        "import ctypes, os, struct\n"
        "libc = ctypes.CDLL(None, use_errno=True); base = os.open('src', os.O_RDONLY)\n"
        "for path, flags, resolve in [(b'app.py', 0, 8), (b'../notes.txt', 0, 8), (b'/app.py', 0, 16), (b'l', 0, 4),\n"
        "                             (b'l', 0, 0), (b'new', 65, 8), (b'../new', 65, 8), (b'app.py', 1 << 40, 0)]:\n"
        "    how = struct.pack('QQQ', flags, 0o600 if flags == 65 else 0, resolve)\n"
        "    print(libc.syscall(437, base, path, how, 24) >= 0 or ctypes.get_errno())"
    )
    box.setup("ln -s app.py src/l")
    (box.project / "probe.py").write_text(source)
    assert box.run("python3 probe.py").stdout == box.host("python3 probe.py").stdout != ""


def test_output_can_be_reopened_wherever_the_person_sent_it(box):
    result = box.host("$RUN -- sh -c 'echo out > /dev/stdout; cat /dev/stdin' > ~/other/log < ~/other/one.txt")
    assert result.cards == []
    assert "outside-one" in (box.other / "log").read_text()


def test_handled_signals_interrupt_just_the_calls_that_they_interrupt_bare(box):
    box.setup(f"cc -w {PROBE.with_name('signals.c')} -o signals")
    bare, guarded = box.host("./signals"), box.run("./signals")
    assert (guarded.stdout, guarded.status) == (bare.stdout, 0), guarded.stderr
    assert bare.stdout.count(": 0 failures") == 14
    assert bare.stdout.count("Interrupted system call") == 12


def test_a_sanitizer_still_finds_leaks_and_only_leaks(box):
    (box.project / "a.c").write_text("void *malloc(unsigned long); int main(int n) { while (--n) malloc(7); }")
    box.setup("cc -w -fsanitize=address a.c")
    result = box.run("./a.out; echo $?; ./a.out 1 2 3")
    assert result.stdout == "0\n"
    assert "detected memory leaks" in result.stderr


SENDER = """
import ctypes, os, platform, socket, struct
def is_own_send():
    ours, theirs = socket.socketpair()
    theirs.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
    ours.sendmsg([b"x"])
    return struct.unpack_from("i", theirs.recvmsg(1, 64)[1][0][2])[0] == os.getpid()
before = is_own_send()
clone = {"x86_64": 56, "aarch64": 220}[platform.machine()]
if not ctypes.CDLL(None).syscall(clone, 0x800400, None, None, None, None):
    os._exit(0)
print(before, is_own_send())
"""


def test_once_a_tracer_shares_descriptors_no_send_is_let_through(box):
    assert box.python(SENDER).stdout == "True False\n"
