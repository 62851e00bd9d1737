"""Signals and other calls aimed at a process. Each script has a process namespace of its own."""

import os
import shlex

import pytest
from lab import python

NUMBERS = {"x86_64": (200, 234, 129), "aarch64": (130, 131, 138)}[os.uname().machine]
WAYS = f"""
import ctypes, struct
def raw(*arguments):
    if ctypes.CDLL(None, use_errno=True).syscall(*arguments): raise OSError(ctypes.get_errno(), '')
TKILL, TGKILL, QUEUE = {NUMBERS}
WAYS = [
    os.kill,
    os.killpg,
    lambda pid, number: raw(TKILL, pid, number),
    lambda pid, number: raw(TGKILL, pid, pid, number),
    lambda pid, number: raw(QUEUE, pid, number, struct.pack('iii116x', number, 0, -1)),
    lambda pid, number: signal.pidfd_send_signal(os.pidfd_open(pid), number),
]
def attempt(action, *arguments):
    try: action(*arguments); return 'sent'
    except OSError as error: return errno.errorcode[error.errno]
"""
COUNT = 6


def with_sleepers(near, guarded, answers=()):
    """The program gets the pids of outsiders, each in a group of its own. Then their fates are printed."""
    source = f"""
import subprocess
sleepers = [subprocess.Popen(['sleep', '77'], process_group=0) for _ in range({COUNT})]
pids = [str(sleeper.pid) for sleeper in sleepers]
subprocess.run([*os.environ['RUN'].split(), '--', 'sh', '-c', {python(guarded) + ' "$@"'!r}, 'sh', *pids])
for sleeper in sleepers: sleeper.kill()
print(*(signal.Signals(-sleeper.wait()).name for sleeper in sleepers))
"""
    return near.host(python(source), answers)


@pytest.mark.parametrize(("answer", "outcome", "fate"), [("once", "sent", "SIGTERM"), ("deny", "EACCES", "SIGKILL")])
def test_a_signal_to_an_outsider_asks_by_any_call(near, answer, outcome, fate):
    source = f"{WAYS}for way, pid in zip(WAYS, sys.argv[1:]): print(attempt(way, int(pid), signal.SIGTERM))"
    result = with_sleepers(near, source, [answer] * COUNT)
    assert result.stdout.split() == [outcome] * COUNT + [fate] * COUNT, result.output
    assert result.kinds == ["signal"] * COUNT
    assert all("sleep 77" in str(card) and "SIGTERM" in card["reason"] for card in result.cards)


def test_a_signal_within_the_session_takes_no_card(near):
    source = f"""{WAYS}
import subprocess
for way in WAYS:
    child = subprocess.Popen(['sleep', '77'], start_new_session=True)
    print(attempt(way, child.pid, signal.SIGTERM), child.wait())
print(attempt(os.kill, child.pid, 15), attempt(os.kill, 0, signal.SIGURG), attempt(os.kill, int(sys.argv[1]), 0))
"""
    result = with_sleepers(near, source)
    expected = ["sent", "-15"] * COUNT + ["ESRCH", "sent", "sent"] + ["SIGKILL"] * COUNT
    assert (result.stdout.split(), result.cards) == (expected, []), result.output


def test_a_signal_to_everyone_asks(near):
    result = with_sleepers(near, f"{WAYS}print(attempt(os.kill, -1, signal.SIGURG))", ["deny"])
    assert (result.stdout.split()[0], result.kinds) == ("EACCES", ["signal"])
    assert "sleep 77" in str(result.cards[0])


def test_the_supervisor_cannot_be_signalled(near):
    source = f"""{WAYS}
# In this namespace, all that lies between the script and us is the supervisor.
pids = [int(name) for name in os.listdir('/proc') if name.isdigit() and int(sys.argv[1]) < int(name) < os.getpid()]
assert len(pids) >= 4
print({{attempt(way, os.getpgid(pid) if way is os.killpg else pid, signal.SIGKILL) for way in WAYS for pid in pids}})
"""
    result = near.host(f"setsid -w $RUN -- {python(source)} $$; exit $?", ["once"] * 9)
    assert (result.status, result.stdout, result.cards) == (0, "{'EACCES'}\n", []), result.output


def test_an_outsider_cannot_be_tuned_or_made_to_get_sigio(near):
    source = f"""{WAYS}
import fcntl, resource
other = int(sys.argv[1])
for pid in (other, os.getppid()):
    print(attempt(os.setpriority, os.PRIO_PROCESS, pid, 19))
    print(attempt(resource.prlimit, pid, resource.RLIMIT_CORE, (0, 0)))
    print(attempt(os.sched_setaffinity, pid, os.sched_getaffinity(0)))
reader, writer = os.pipe()
attempt(fcntl.fcntl, reader, fcntl.F_SETOWN, other)
fcntl.fcntl(reader, fcntl.F_SETFL, os.O_ASYNC); os.write(writer, b'x')
"""
    result = with_sleepers(near, source)
    assert result.stdout.split() == ["EPERM"] * 3 + ["sent"] * 3 + ["SIGKILL"] * COUNT, result.output


def test_only_the_sessions_own_system_v_objects_can_be_used(near):
    inside = """own=$(ipcmk -M 4096 | tr -dc 0-9); ipcrm -m $own && echo removed
        ipcrm -m $1 || ipcrm -q $2 || ipcrm -s $3 || echo refused"""
    script = f"""ids=$( (ipcmk -M 4096; ipcmk -Q; ipcmk -S 1) | tr -dc '0-9\\n')
        $RUN -- bash -c {shlex.quote(inside)} bash $ids; ipcs | grep -c ^0x"""
    assert near.host(script).stdout.split() == ["removed", "refused", "3"]


def test_where_pidfd_getfd_is_blocked_the_launch_names_the_remedy(near):
    source = """
import pyseccomp
container = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
container.add_rule(pyseccomp.ERRNO(errno.EPERM), 'pidfd_getfd'); container.load()
os.execvp('sh', ['sh', '-c', '$RUN -- touch ran'])
"""
    result = near.host(python(source))
    assert result.status == 125
    assert "--cap-add SYS_PTRACE" in result.stderr
    assert not (near.project / "ran").exists()
