"""The command line of `vm/run`."""

import argparse
import importlib.util
import os
import pwd
import signal
import sys
from pathlib import Path

from . import VmError, kernels, machine, relay
from .account import CHECKOUT
from .channel import Job

_HARNESS_FAILED = 125
_TIMED_OUT = 124


def _positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 1 << 31:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "vm/run",
        usage="%(prog)s [options] -- COMMAND...",
        description="Run COMMAND under another kernel, as an unprivileged user, with this checkout's stopline on PATH. "
        "It sees this machine's files, and whatever it changes is thrown away.",
    )
    add = parser.add_argument
    add("--kernel", default="6.1", help="6.1 (the default), 6.12, or the path of an image or a build folder")
    add("--yama", nargs="?", type=int, choices=range(4), const=1, help="set ptrace_scope (to 1, with no number)")
    add("--no-userns", action="store_true", help="turn user namespaces off")
    add("--no-landlock", action="store_true", help="turn Landlock off")
    add("--log", metavar="FILE", help="write the logs of the guest's sessions here, as JSON lines")
    add("--env", action="append", default=[], metavar="NAME[=VALUE]", help="pass or set a variable")
    add("--bring", action="append", default=[], metavar="PATH", help="copy this from your home to the guest's")
    add("--network", action="store_true", help="give the guest a network; without this it has only loopback")
    add("--cpus", type=_positive, default=2, metavar="N", help="default: 2")
    add("--memory", type=_positive, default=2048, metavar="MIB", help="default: 2048")
    add("--timeout", type=_positive, metavar="SECONDS", help=f"end the machine after this long (status {_TIMED_OUT})")
    add("--emulate", action="store_true", help="do not use KVM")
    add("--mirror", metavar="URL", default=os.environ.get("STOPLINE_VM_MIRROR"), help="a Debian mirror for kernels")
    add("command", nargs="+", metavar="COMMAND")
    return parser


def _job(options: argparse.Namespace) -> Job:
    sysctls = {"user.max_user_namespaces": 0} if options.no_userns else {}
    if options.yama is not None:
        sysctls["kernel.yama.ptrace_scope"] = options.yama
    # Your own number lets the guest read what you can. Root's stand-in is a number that owns nothing.
    unused = min(set(range(2000, 60000)) - {user.pw_uid for user in pwd.getpwall()})
    installed = importlib.util.find_spec("stopline")
    return Job(
        command=options.command,
        environment=_environment(options.env),
        uid=os.getuid() or unused,
        gid=os.getgid() or unused,
        cwd=os.getcwd(),
        workspace=None if os.getuid() else _workspace(),
        host_home=str(Path.home()),
        brought=[_within_home(path) for path in options.bring],
        installed_elsewhere=not installed or Path(installed.origin or "").resolve().parent != CHECKOUT / "supervisor",
        sysctls=sysctls,
        window=relay.window(),
        wants_log=bool(options.log),
    )


def _workspace() -> str | None:
    from supervisor.base.folders import find_workspace

    found = find_workspace(os.getcwd())
    return found if found and len(Path(found).parts) > 2 else None  # never /usr or /etc


def _environment(requests: list[str]) -> dict[str, str]:
    environment = {
        "PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}",
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "TERM": os.environ.get("TERM", "dumb"),
    }
    for request in requests:
        name, has_value, value = request.partition("=")
        if not name or not (has_value or name in os.environ):
            raise VmError(f"--env {request}: no such variable is set")
        environment[name] = value if has_value else os.environ[name]
    return environment


def _within_home(given: str) -> str:
    path = Path(os.path.abspath(given))
    if Path.home() not in path.parents or not path.exists():
        raise VmError(f"--bring {given}: there is no such file or folder in {Path.home()}")
    return str(path.relative_to(Path.home()))


def _stop(number: int, _frame: object) -> None:
    if number == signal.SIGALRM:
        print("vm: timed out", file=sys.stderr)
        sys.exit(_TIMED_OUT)
    sys.exit(128 + number)


def _run(options: argparse.Namespace) -> int:
    job = _job(options)
    machine.check_programs()
    kernel = kernels.find(options.kernel, options.mirror)
    log = os.open(options.log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600) if options.log else None
    signal.alarm(options.timeout or 0)
    wanted = machine.Machine(
        kernel, options.cpus, options.memory, not options.no_landlock, options.network, options.emulate
    )
    with machine.booted(wanted) as channel:
        return relay.run(channel, job, log)


def main() -> None:
    options = _parser().parse_args()
    os.environ["PATH"] = f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin"
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGALRM):
        signal.signal(number, _stop)
    try:
        sys.exit(_run(options))
    except BrokenPipeError:
        sys.exit(128 + signal.SIGPIPE)
    except (VmError, OSError) as error:
        print(f"vm: {error}", file=sys.stderr)
        sys.exit(_HARNESS_FAILED)
