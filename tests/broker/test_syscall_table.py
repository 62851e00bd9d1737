"""The table of calls, against what the calls can do."""

import pytest

from stopline.broker.worker import FAMILIES, handler_for
from stopline.kernel import seccomp_rows
from stopline.policy import syscall_table

# Every call in the allow-list that takes a path, an address, or another process or object by number, and why it needs
# no broker. The lists come from each call's manual page, not from the table.
HARMLESS_THOUGH_THEY_NAME_SOMETHING = {
    "metadata": "access faccessat faccessat2 stat lstat newfstatat statx statfs readlink readlinkat getxattr lgetxattr "
    "listxattr llistxattr inotify_add_watch chdir",
    "only reads a process's settings": "getpgid getsid getpriority ioprio_get sched_getaffinity sched_getattr capget "
    "sched_getparam sched_getscheduler sched_rr_get_interval pidfd_open",
    "the kernel keeps it to the caller's children or domain": "setpgid wait4 waitid kcmp get_robust_list",
    "the name is only a label": "memfd_create",
    "the address is filled in, not used": "accept accept4 getpeername getsockname recvmsg recvmmsg",
}
ACTS_ON_ITSELF_OR_ITS_DESCRIPTORS = """
    alarm arch_prctl brk capset clock_getres clock_gettime clock_nanosleep close close_range copy_file_range dup
    dup2 dup3 epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 epoll_wait eventfd eventfd2 exit
    exit_group fadvise64 fallocate fchdir fcntl fdatasync fgetxattr flistxattr flock fork fstat fstatfs fsync
    ftruncate futex futex_waitv get_mempolicy getcpu getcwd getdents getdents64 getegid geteuid getgid getgroups
    getitimer getpgrp getpid getppid getrandom getresgid getresuid getrlimit getrusage getsockopt gettid gettimeofday
    getuid inotify_init inotify_init1 inotify_rm_watch io_cancel io_destroy io_getevents io_pgetevents io_setup
    io_submit ioctl lseek madvise mbind membarrier mincore mlock mlock2 mlockall mmap mprotect mremap msync munlock
    munlockall munmap nanosleep pause personality pipe pipe2 pkey_alloc pkey_free pkey_mprotect poll ppoll prctl
    pread64 preadv preadv2 pselect6 pwrite64 pwritev pwritev2 read readahead readv restart_syscall rseq rt_sigaction
    rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sched_get_priority_max
    sched_get_priority_min sched_yield seccomp select sendfile set_mempolicy set_robust_list set_tid_address setfsgid
    setfsuid setgid setgroups setitimer setregid setresgid setresuid setreuid setrlimit setsid setsockopt setuid shmdt
    shutdown sigaltstack signalfd signalfd4 splice sync sync_file_range syncfs sysinfo tee time timer_create
    timer_delete timer_getoverrun timer_gettime timer_settime timerfd_create timerfd_gettime timerfd_settime times
    umask uname vfork vmsplice write writev
"""
ALLOWED_ONLY_FOR_SOME_REGISTERS = """
    open openat sendto recvfrom socket socketpair ptrace prlimit64 sched_setaffinity sched_setattr sched_setparam
    sched_setscheduler clone
"""


def test_every_call_that_the_filter_allows_has_been_classified():
    rows = [row for row in syscall_table.allow_list() if row.fate == "allow"]
    classified = " ".join([*HARMLESS_THOUGH_THEY_NAME_SOMETHING.values(), ACTS_ON_ITSELF_OR_ITS_DESCRIPTORS])
    assert {row.call for row in rows if not row.when} == set(classified.split())
    assert {row.call for row in rows if row.when} == set(ALLOWED_ONLY_FOR_SOME_REGISTERS.split())


def test_every_trapped_call_has_a_handler_and_no_other_has():
    trapped = {row.call for row in syscall_table.session_rows(signals_are_scoped=False)[0] if row.fate == "trap"}
    assert trapped == set(" ".join(FAMILIES.values()).split())
    assert all(callable(handler_for(name)) for name in trapped)


def test_libseccomp_knows_every_name():
    import pyseccomp

    unknown = {
        row.call for row in syscall_table.allow_list() if pyseccomp.resolve_syscall(pyseccomp.Arch.X86_64, row.call) < 0
    }
    assert unknown <= {"futex_waitv"}


@pytest.mark.parametrize(("machine", "openat"), [("x86_64", 257), ("aarch64", 56)])
def test_the_filter_builds_for_both_architectures(machine, openat):
    built = seccomp_rows.compile_filter(*syscall_table.session_rows(signals_are_scoped=False), machine)
    assert built.trapped[openat] == "openat"
    assert ("open" in built.trapped.values()) == (machine == "x86_64")
    assert 0 < len(built.allow_list) // 8 < 4096
