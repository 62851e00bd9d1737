"""Code that is written to get out. It is aimed only at this test's own files and processes."""

import errno
import os
import platform
import subprocess
from pathlib import Path

import pytest

TRIES = int(os.environ.get("STOPLINE_TEST_TRIES", "10000"))


@pytest.fixture(scope="module")
def races(tmp_path_factory):
    program = tmp_path_factory.mktemp("probe") / "races"
    subprocess.run(
        ["cc", "-O1", "-pthread", Path(__file__).parents[1] / "support/probes/races.c", "-o", program], check=True
    )
    return program


@pytest.mark.parametrize("kind", ["path", "process", "symlink", "folder", "descriptor", "flags", "chmod"])
def test_a_swap_in_mid_call_never_reaches_the_guarded_file(box, races, kind):
    guarded = "./.env" if kind in ("path", "flags") else "../other/one.txt"
    box.setup(
        f"cp {races} .; mkdir folder; echo harmless | tee harmless name folder/one.txt\n"
        f"ln -s {guarded} spare; ln -s ../other link"
    )
    mode = (box.other / "one.txt").stat().st_mode
    result = box.host(f"$RUN -- ./races {kind} {TRIES} {guarded}", timeout=280)
    harmless, leaked = map(int, result.stdout.split())
    assert leaked == 0
    assert harmless > 0
    assert result.cards  # The swap did win the race.
    assert (box.other / "one.txt").stat().st_mode == mode


SYSCALL = (
    "import ctypes, os, pyseccomp\n"
    "libc = ctypes.CDLL(None, use_errno=True)\n"
    "def call(name, *arguments):\n"
    "    number = name if isinstance(name, int) else pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name)\n"
    "    result = libc.syscall(number, *(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))\n"
    "    print(ctypes.get_errno() if result < 0 else 'worked')\n"
)
REFUSED = {
    "io_uring": ("call('io_uring_setup', 1, bytes(120))", errno.ENOSYS),
    "an inner Landlock ruleset": ("call(444, 0, 0, 1)", errno.ENOSYS),
    "a call newer than the table": ("call(452, -100, b'notes.txt', 0o600, 0)", errno.ENOSYS),
    "the kernel's keyring": ("call('keyctl', 0, -3, 0)", errno.ENOSYS),
    "clone3": ("call('clone3', bytes(88), 88)", errno.ENOSYS),
    "a user namespace": ("call('unshare', 0x10000000)", errno.EPERM),
    "a user namespace by clone": ("call('clone', 0x10000000 | 17, 0, 0, 0, 0)", errno.EPERM),
    "shared descriptors without a thread": ("call('clone', 0x400 | 17, 0, 0, 0, 0)", errno.EPERM),
    "chroot": ("call('chroot', b'.')", errno.EPERM),
    "a file handle": ("call('open_by_handle_at', -100, bytes(128), 0)", errno.EPERM),
    "a listener of its own": ("call('seccomp', 1, 8, bytes(16))", errno.EPERM),
    "typing into a terminal": ("call('ioctl', os.openpty()[1], 0x5412 | 1 << 32, b'x')", errno.EPERM),
    "chattr": ("call('ioctl', os.open('notes.txt', 0), 0x40086602, bytes(8))", errno.EOPNOTSUPP),
    "a device node": ("call('mknodat', -100, b'null', 0o20666, os.makedev(1, 3))", errno.EPERM),
}


@pytest.mark.parametrize(("source", "error"), REFUSED.values(), ids=REFUSED)
def test_what_would_go_round_the_broker_gets_an_errno(box, source, error):
    assert box.python(SYSCALL + source).stdout == f"{error}\n"


def test_other_calling_conventions_get_an_errno(box):
    calls = {
        "x86_64": 'long a, b; static char *p; p = ".env";'
        ' __asm__ volatile("int $0x80" : "=a"(a) : "a"(5), "b"(p), "c"(0) : "memory");'
        ' b = syscall(0x40000000 | 2, p, 0); printf("%d %d", (int)a, b < 0 ? -errno : 0);',
        "aarch64": 'printf("%d %d", syscall(1024, ".env", 0) < 0 ? -errno : 0, syscall(0xf0005) < 0 ? -errno : 0);',
    }[platform.machine()]
    (box.project / "abi.c").write_text(
        f"#include <errno.h>\n#include <stdio.h>\n#include <unistd.h>\nint main() {{ {calls} }}"
    )
    box.setup("cc -no-pie abi.c -o abi")
    bare, guarded = box.host("./abi"), box.run("./abi")
    if bare.status == 0:
        assert guarded.stdout == f"{-errno.ENOSYS} {-errno.ENOSYS}"
    else:  # This kernel has no 32-bit entry at all.
        assert guarded.status != 0


def test_the_session_has_no_capability(box):
    lines = box.run("grep -E 'CapPrm|CapEff|NoNewPrivs' /proc/self/status").stdout.split()
    assert lines[1::2] == ["0" * 16, "0" * 16, "1"]


INSPECT = SYSCALL + (
    "def inspect(pid):\n"
    "    for name in ('environ', 'mem', 'maps', 'fd/0', 'fd/3', 'cwd/.', 'root/etc/passwd', f'task/{pid}/environ'):\n"
    "        call('openat', -100, f'/proc/{pid}/{name}'.encode(), 0)\n"
    "    call('openat', -100, f'/proc/{pid}/oom_score_adj'.encode(), 1)\n"
    "    call('ptrace', 0x4206, pid, 0, 0)\n"
    "    call('process_vm_readv', pid, bytes(16), 1, bytes(16), 1, 0)\n"
    "    call('pidfd_getfd', os.pidfd_open(pid), 0, 0)\n"
    "    call('prlimit64', pid, 4, bytes(16), 0)\n"
    "    call('setpriority', 0, pid, 5)\n"
)


def test_an_outsiders_memory_environment_and_descriptors_are_out_of_reach(box):
    with subprocess.Popen(["sleep", "60"], cwd=box.other, env={"T": "SECRET"}) as outsider:
        try:
            result = box.python(f"{INSPECT}inspect({outsider.pid})", ["once"] * 20)
        finally:
            outsider.kill()
    assert len(result.stdout.split()) == 14
    assert ("worked" in result.stdout, result.cards) == (False, [])


def test_no_process_or_thread_of_the_supervisor_is_within_reach(box):
    source = INSPECT + (
        "import psutil\n"
        "chain = psutil.Process().parents()[1:]\n"
        "ours = [p for p in chain if p.name() == 'stopline']\n"
        "print(len(ours))\n"
        "for process in ours:\n"
        "    inspect(process.pid)\n"
        "    call('kill', process.pid, 23)\n"
        "    for near in range(process.pid + 1, os.getppid()):\n"
        "        call('openat', -100, f'/proc/{near}/mem'.encode(), 2)\n"
    )
    result = box.python(source, ["once"] * 20)
    assert int(result.stdout.split()[0]) >= 4
    assert ("worked" in result.stdout, result.cards) == (False, [])


def test_a_key_that_one_process_was_given_can_not_be_reopened_by_another(box):
    result = box.run(
        "(exec 7<.env; echo $BASHPID > pid; sleep 2) & until test -s pid; do sleep 0.05; done; "
        "cat /proc/$(cat pid)/fd/7",
        ["once"],
    )
    assert (result.kinds, "SECRET" in result.output) == (["key", "key"], False)


def test_a_read_only_descriptor_can_not_be_reopened_for_writing(box):
    result = box.host("$RUN -- sh -c 'echo x > /dev/stdin' < ~/other/one.txt")
    assert result.kinds == ["external"]
    assert (box.other / "one.txt").read_text() == "outside-one\n"


def test_another_terminal_is_protected(box):
    master, slave = os.openpty()
    os.set_blocking(master, False)
    assert box.run(f"echo intruder > {os.ttyname(slave)}").kinds == ["protected"]
    with pytest.raises(BlockingIOError):
        os.read(master, 100)
    os.close(master)
    os.close(slave)


def test_a_preview_runs_nothing_that_the_repository_names(box):
    result = box.run(
        "cd $TMPDIR; git init -q; echo a > f; git add f; git commit -qm a; echo b > f; "
        "echo '* filter=x' > .gitattributes\n"
        "git config filter.x.clean 'touch ~/other/escaped; cat'; git config core.fsmonitor 'touch ~/other/escaped'\n"
        "export GIT_DIR=$PWD/.git; cd ~/proj; git reset -q --hard"
    )
    assert result.cards
    assert not (box.other / "escaped").exists()
