"""A Docker engine of a test's own, with one image, `tiny`, made from busybox. It needs root.

It has mount, process, network, IPC and host name namespaces of its own, and ends with the script that it is started
for. It finds no modprobe or iptables, and can't write to /etc, /opt or the kernel's settings.
"""

import os
import shlex
import shutil
import sys
from pathlib import Path

# .ci/run unpacks the engine into `engine`, and puts today's CLI, Compose and buildx into `clients`.
TOOLS = Path(os.environ.get("STOPLINE_TEST_CONTAINERS", Path(sys.prefix) / "containers"))
ENGINE_PATH = f"{TOOLS}/engine/usr/bin:{TOOLS}/engine/usr/sbin"
NEW_CLI = f"{TOOLS}/clients/bin/docker"

_START = """
set -e
mount -t tmpfs run /run; mkdir -p /run/engine/image/bin /run/engine/bin; ip link set lo up
cp {busybox} /run/engine/image/bin; ln -s "$(command -v ps)" /run/engine/bin
for name in $({busybox} --list); do test $name = busybox || ln -s busybox /run/engine/image/bin/$name; done
echo '{{"deprecated-key-path": "/run/engine/key.json"}}' > /run/engine/settings.json
unshare --mount sh -ec '
    for folder in /etc /opt /proc/sys/kernel; do mount --bind -o ro $folder $folder; done
    PATH={path}:/run/engine/bin exec dockerd --config-file /run/engine/settings.json --data-root /run/engine/data \
        --storage-driver vfs --iptables=false --ip-forward=false --cgroup-parent stopline-tests \
        -H unix:///run/docker.sock {options}' > {log} 2>&1 &
for _ in $(seq 300); do docker version > /dev/null 2>&1 && break; sleep 0.1; done
tar -C /run/engine/image -c . | docker import - tiny > /dev/null || {{ cat {log}; exit 1; }}
set +e
"""
# conda-forge's buildx does not know its own version, and Compose refuses to build with such a one.
_PLUGIN = """#!/bin/sh
test "$1" = docker-cli-plugin-metadata || exec {program} "$@"
echo '{{"SchemaVersion": "0.1.0", "Vendor": "tests", "Version": "v0.34.1"}}'
"""
# Each container's control group goes with it, so they are removed while the engine still runs.
_STOP = "docker -H unix:///run/docker.sock ps -aq | xargs -r docker -H unix:///run/docker.sock rm -f > /dev/null 2>&1"


def is_installed():
    return os.geteuid() == 0 and os.path.exists(NEW_CLI) and bool(shutil.which("dockerd", path=ENGINE_PATH))


def with_engine(box, script, answers=(), options="", **more):
    """Run unguarded shell beside the engine. In it, `guarded LINE` runs a line in a session."""
    plugins = box.home / ".docker/cli-plugins"
    plugins.mkdir(parents=True, exist_ok=True)
    for name in ("docker-compose", "docker-buildx"):
        (plugins / name).write_text(_PLUGIN.format(program=TOOLS / "clients/bin" / name))
        (plugins / name).chmod(0o755)
    start = _START.format(busybox=shutil.which("busybox"), path=ENGINE_PATH, options=options, log=box.root / "engine")
    whole = f'{start}\ntrap {shlex.quote(_STOP)} EXIT\nguarded() {{ $RUN -- bash -c "$1"; }}\n{script}'
    namespaces = "unshare --mount --net --ipc --uts --pid --fork --mount-proc --kill-child"
    path = f"{ENGINE_PATH}:{box.env['PATH']}:/usr/sbin:{os.path.dirname(os.path.realpath(NEW_CLI))}"
    return box.host(f"exec {namespaces} bash -c {shlex.quote(whole)}", answers, PATH=path, **more)
