"""Every system call that a session may make, and what becomes of it. A call that is not here gets ENOSYS."""

import errno
import os
import signal
import socket

from ..kernel.seccomp_rows import Fate, Row, When, equals, has, lacks

# These act on the caller itself, or on a descriptor that the broker has already judged.
_OWN_BUSINESS = """
    accept accept4 alarm arch_prctl brk capget capset clock_getres clock_gettime clock_nanosleep close close_range
    copy_file_range dup dup2 dup3 epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 epoll_wait eventfd
    eventfd2 exit exit_group fadvise64 fallocate fchdir fcntl fdatasync fgetxattr flistxattr flock fork fstat fstatfs
    fsync ftruncate futex futex_waitv get_mempolicy get_robust_list getcpu getcwd getdents getdents64 getegid geteuid
    getgid getgroups getitimer getpeername getpgid getpgrp getpid getppid getpriority getrandom getresgid getresuid
    getrlimit getrusage getsid getsockname getsockopt gettid gettimeofday getuid inotify_init inotify_init1
    inotify_rm_watch io_cancel io_destroy io_getevents io_pgetevents io_setup io_submit ioctl ioprio_get lseek madvise
    mbind membarrier memfd_create mincore mlock mlock2 mlockall mmap mprotect mremap msync munlock munlockall munmap
    nanosleep pause personality pidfd_open pipe pipe2 pkey_alloc pkey_free pkey_mprotect poll ppoll prctl pread64 preadv
    preadv2 pselect6 pwrite64 pwritev pwritev2 read readahead readv recvmmsg recvmsg restart_syscall rseq
    rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sched_get_priority_max
    sched_get_priority_min sched_getaffinity sched_getattr sched_getparam sched_getscheduler sched_rr_get_interval
    sched_yield seccomp select sendfile set_mempolicy set_robust_list set_tid_address setfsgid setfsuid setgid setgroups
    setitimer setpgid setregid setresgid setresuid setreuid setrlimit setsid setsockopt setuid shmdt shutdown
    sigaltstack signalfd signalfd4 splice sync sync_file_range syncfs sysinfo tee time timer_create timer_delete
    timer_getoverrun timer_gettime timer_settime timerfd_create timerfd_gettime timerfd_settime times umask uname vfork
    vmsplice wait4 waitid write writev
"""
# These name a path, but tell no more than names, sizes and attributes.
_METADATA = """
    access chdir faccessat faccessat2 getxattr inotify_add_watch lgetxattr listxattr llistxattr lstat newfstatat
    readlink readlinkat stat statfs statx
"""
# Landlock keeps these within the session.
_WITHIN_THE_DOMAIN = "kcmp"

_TRAPPED = """
    creat openat2 truncate mkdir mkdirat mknod mknodat symlink symlinkat link linkat unlink unlinkat rmdir rename
    renameat renameat2 chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat setxattr
    lsetxattr fsetxattr removexattr lremovexattr fremovexattr execve execveat bind connect listen sendmsg sendmmsg kill
    tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal setpriority ioprio_set process_vm_readv
    process_vm_writev shmget shmat shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl
"""
_TRAPPED_UNLESS_ON_ITSELF = "prlimit64 sched_setaffinity sched_setattr sched_setparam sched_setscheduler"

# What an unprivileged process is told anyway. ENOSYS would send some programs looking for another way.
_NOT_PERMITTED = """
    acct adjtimex bpf chroot clock_adjtime clock_settime delete_module finit_module init_module kexec_load mount
    open_by_handle_at perf_event_open pidfd_getfd pivot_root reboot setdomainname sethostname setns settimeofday
    swapoff swapon syslog umount2 unshare userfaultfd vhangup
"""

# Signals that programs handle and survive. Each costs a trap or two whenever a program starts.
# INT is meant to interrupt, and a shell changes its handler several times for each command.
_SURVIVED = "CHLD WINCH ALRM VTALRM PROF USR1 USR2 IO URG HUP TERM CONT RTMIN"

_F_SETOWN, _F_SETOWN_EX = 8, 15
_CLONE_FILES, _CLONE_THREAD, _CLONE_UNTRACED = 0x400, 0x10000, 0x800000
_CLONE_NEW = (0x20000, 0x2000000, 0x4000000, 0x8000000, 0x10000000, 0x20000000, 0x40000000)
_PR_SET_DUMPABLE = 4
_PTRACE_ATTACH, _PTRACE_SEIZE = 16, 0x4206
_SECCOMP_FILTER_FLAG_NEW_LISTENER = 8
_SOCK_TYPE_MASK = 0xF
_NETLINK_SOCK_DIAG = 4

_REFUSED_IOCTLS = {
    "TIOCSTI": 0x5412,
    "TIOCLINUX": 0x541C,
    "TIOCCONS": 0x541D,
    "TIOCSETD": 0x5423,
    "FIOSETOWN": 0x8901,
    "SIOCSPGRP": 0x8902,
}
# File systems have ioctls that change a file through a read-only descriptor. Those that write data need a writable one.
_FILE_SYSTEM_IOCTL_TYPES = (ord("f"), ord("v"), ord("X"), ord("r"), 0x94, 0xBC, 0xF5)
_HARMLESS_FILE_SYSTEM_IOCTLS = {"FICLONE": 0x9409, "FICLONERANGE": 0x940D, "FS_IOC_FIEMAP": 0x660B}
_IOC_WRITE = 1 << 30

# A socket option that sends packets by way of an address that nobody judged.
_SOURCE_ROUTES = ((socket.IPPROTO_IP, 4), (socket.IPPROTO_IPV6, 6), (socket.IPPROTO_IPV6, 57))


def _all(names: str, fate: Fate, *when: When) -> list[Row]:
    return [Row(name, fate, when) for name in names.split()]


def _trap_only(call: str, argument: int, commands: list[int]) -> list[Row]:
    rows = [Row(call, "trap", (equals(argument, command),)) for command in commands]
    return rows + [Row(call, "allow", (When(argument, "masked", *pair),)) for pair in _all_but(commands, 1 << 15)]


def _sockets() -> list[Row]:
    rows = _all("socket socketpair", "allow", equals(0, socket.AF_UNIX))
    for protocol in (socket.NETLINK_ROUTE, _NETLINK_SOCK_DIAG):  # Without a capability, these can only look.
        rows.append(Row("socket", "allow", (equals(0, socket.AF_NETLINK), equals(2, protocol))))
    for family, icmp in ((socket.AF_INET, socket.IPPROTO_ICMP), (socket.AF_INET6, socket.IPPROTO_ICMPV6)):
        kinds = {socket.SOCK_STREAM: (0, socket.IPPROTO_TCP), socket.SOCK_DGRAM: (0, socket.IPPROTO_UDP, icmp)}
        rows += [
            Row("socket", "allow", (equals(0, family), When(1, "masked", _SOCK_TYPE_MASK, kind), equals(2, protocol)))
            for kind, protocols in kinds.items()
            for protocol in protocols
        ]
    return rows


def allow_list() -> list[Row]:
    return [
        *_all(_OWN_BUSINESS + _METADATA + _WITHIN_THE_DOMAIN, "allow"),
        *_all(_TRAPPED, "trap"),
        *_all(_NOT_PERMITTED, errno.EPERM),
        *_all(_TRAPPED_UNLESS_ON_ITSELF, "allow", When(0, "masked", (1 << 64) - 1, 0)),
        *_all(_TRAPPED_UNLESS_ON_ITSELF, "trap", When(0, "nonzero")),
        # An O_PATH descriptor can't be read or written, and every call that could use it is trapped.
        Row("open", "allow", (has(1, os.O_PATH),)),
        Row("open", "trap", (lacks(1, os.O_PATH),)),
        Row("openat", "allow", (has(2, os.O_PATH),)),
        Row("openat", "trap", (lacks(2, os.O_PATH),)),
        # Only with an address: a resolver checks where its reply came from.
        *_all("sendto recvfrom", "allow", When(4, "masked", (1 << 64) - 1, 0)),
        *_all("sendto recvfrom", "trap", When(4, "nonzero")),
        # The broker must know if anybody but a process's own threads can change its descriptors.
        Row("clone", "allow", (lacks(0, _CLONE_FILES),)),
        Row("clone", "allow", (has(0, _CLONE_FILES | _CLONE_THREAD),)),
        Row("clone", "trap", (When(0, "masked", _CLONE_FILES | _CLONE_THREAD, _CLONE_FILES),)),
        *_trap_only("ptrace", 0, [_PTRACE_ATTACH, _PTRACE_SEIZE]),
        *_sockets(),
    ]


def exceptions() -> list[Row]:
    """Uses of allowed calls that are refused. They make a second filter, whose errno outranks the first's verdict."""
    rows = [Row("clone", errno.EPERM, (has(0, flag),)) for flag in _CLONE_NEW]
    # Of the processes that would share their parent's descriptors, only a tracer such as LeakSanitizer's may start.
    sharing = When(0, "masked", _CLONE_FILES | _CLONE_THREAD | _CLONE_UNTRACED, _CLONE_FILES)
    rows.append(Row("clone", errno.EPERM, (sharing,)))
    rows.append(Row("seccomp", errno.EPERM, (has(1, _SECCOMP_FILTER_FLAG_NEW_LISTENER),)))
    rows.append(Row("prctl", 0, (equals(0, _PR_SET_DUMPABLE),)))  # The broker must be able to read every caller.
    rows += [Row("ioctl", errno.EPERM, (equals(1, request),)) for request in _REFUSED_IOCTLS.values()]
    rows += [Row("setsockopt", errno.EPERM, (equals(1, level), equals(2, name))) for level, name in _SOURCE_ROUTES]
    for kind in _FILE_SYSTEM_IOCTL_TYPES:
        harmless = [request & 0xFF for request in _HARMLESS_FILE_SYSTEM_IOCTLS.values() if request >> 8 == kind]
        rows += [
            Row(
                "ioctl",
                errno.EOPNOTSUPP,
                (When(1, "masked", _IOC_WRITE | 0xFF00 | mask, _IOC_WRITE | kind << 8 | value),),
            )
            for mask, value in _all_but(harmless, 1 << 7)
        ]
    return rows


def _all_but(spared: list[int], bit: int, mask: int = 0, value: int = 0) -> list[tuple[int, int]]:
    """(mask, value) pairs that match every other number, from `bit` down: a seccomp rule can't say "except"."""
    if not any(number & mask == value for number in spared):
        return [(mask, value)]
    if not bit:
        return []
    return [pair for half in (0, bit) for pair in _all_but(spared, bit >> 1, mask | bit, value | half)]


def _against_interruptions(machine: str) -> list[Row]:
    """See broker/calls/interruptions. It knows only x86-64's frames, so elsewhere it leaves timers and the like be."""
    if machine != "x86_64":
        return _trap_only("rt_sigaction", 0, [signal.SIGCHLD])
    return [
        *_trap_only("rt_sigaction", 0, [signal.Signals[f"SIG{name}"] for name in _SURVIVED.split()]),
        Row("rt_sigreturn", "trap"),
    ]


def session_rows(signals_are_scoped: bool, calls_restart: bool = False) -> tuple[list[Row], list[Row]]:
    """The allow-list and its exceptions. Where Landlock can't stop SIGIO, naming its receiver is trapped too."""
    instead = [] if calls_restart else _against_interruptions(os.uname().machine)
    if not signals_are_scoped:
        instead += _trap_only("fcntl", 1, [_F_SETOWN, _F_SETOWN_EX])
    replaced = {row.call for row in instead}
    return [row for row in allow_list() if row.call not in replaced] + instead, exceptions()


def read_only_rows() -> tuple[list[Row], list[Row]]:
    """For a helper that only looks: it opens and runs files under a read-only floor, and all else is refused."""
    needed = ("open", "openat", "execve")
    return [
        row._replace(fate="allow" if row.call in needed else errno.EPERM) if row.fate == "trap" else row
        for row in allow_list()
    ], exceptions()
