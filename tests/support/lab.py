"""Two machines in namespaces of the tests' own, joined by a cable and cut off from every real network.

    near  198.51.100.1  192.168.77.1  2001:db8::1   where Stopline runs, as an ordinary user
    far   198.51.100.2  192.168.77.2  2001:db8::2   runs far_host.py, and also has 198.51.100.3 and .4

It needs no root. Each script gets process, IPC and mount namespaces of its own, so all that it starts ends with it.
"""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from harness import Box

NEAR, FAR, OTHER, PROXY = (f"198.51.100.{number}" for number in (1, 2, 3, 4))
FAR_6, LAN = "2001:db8::2", "192.168.77.2"
HERE = Path(__file__).parent
AS_USER = "unshare --map-user=1000 --map-group=1000"

_NEAR = f"""
mount -t tmpfs run /run
real=$(realpath -m /etc/resolv.conf); test -e "$real" || install -D /dev/null "$real"  # It is often a link into /run.
for name in resolv.conf hosts nsswitch.conf passwd; do mount --bind etc/$name /etc/$name; done
ip link set lo up
echo 0 > /proc/sys/net/ipv6/conf/default/accept_dad  # An address that comes late makes Chromium drop its requests.
ip link add name near type veth peer name far
ip address add {NEAR}/24 dev near; ip address add 192.168.77.1/24 dev near; ip address add 2001:db8::1/64 dev near nodad
ip link set near up
NEAR_PID=$$ unshare --net sh -ec "$FAR_SCRIPT"
"""
_FAR = f"""
nsenter --net=/proc/$NEAR_PID/ns/net ip link set far netns $$
ip link set lo up
for address in {FAR} {OTHER} {PROXY} {LAN}; do ip address add $address/24 dev far; done
ip address add {FAR_6}/64 dev far nodad
ip link set far up
exec {shlex.quote(sys.executable)} {shlex.quote(str(HERE / "far_host.py"))}
"""
# The real services' names lead to the far machine only where a test puts them in its /etc/hosts.
_NAMES = "DNS:*.example.test,DNS:github.com,DNS:*.github.com,DNS:api.stripe.com,DNS:slack.com,DNS:*.amazonaws.com"
_KEYS = f"""
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=lab \
    -addext 'subjectAltName={_NAMES}' -keyout tls.key -out www/tls.crt 2>/dev/null
ssh-keygen -q -t ed25519 -N '' -f host_key
"""


class Lab:
    def __init__(self, folder):
        self.folder = Path(folder).resolve()
        self.www, self._log = self.folder / "www", self.folder / "log"
        for name in ("www", "etc", "home"):
            (self.folder / name).mkdir()
        (self.www / "index.html").write_text("far-page\n")
        subprocess.run(["sh", "-ec", _KEYS], cwd=self.folder, check=True)
        variables = ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS")
        self.trust = dict.fromkeys(variables, str(self.www / "tls.crt"))
        self.reset()
        self._process = subprocess.Popen(
            ["unshare", "--map-root-user", "--net", "--mount", "sh", "-ec", _NEAR],
            cwd=self.folder,
            env={"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin", "FAR_SCRIPT": _FAR},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._process.stdout.readline() == b"ready\n", "the test network needs user namespaces and veth"

    def close(self):
        self._process.communicate()  # The far host ends with its stdin.

    def reset(self):
        self._log.write_text("")
        self.write_etc("resolv.conf", f"nameserver {FAR}\n")
        self.write_etc("hosts", f"127.0.0.1 localhost {os.uname().nodename}\n::1 localhost\n")
        self.write_etc("nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n")
        self.write_etc("passwd", f"root:x:0:0::/:/bin/sh\ndev:x:1000:1000::{self.folder}/home:/bin/sh\n")

    def write_etc(self, name, text):
        (self.folder / "etc" / name).write_text(text)

    def seen(self, service=None):
        """What has reached the far machine."""
        records = map(json.loads, self._log.read_text().splitlines())
        return [what for where, what in records if service in (None, where)]

    def command(self, script, cwd, as_root=""):
        """`as_root` runs first, with the power to mount and to bind low ports."""
        inner = f"{as_root}\ncd {shlex.quote(str(cwd))}; {AS_USER} bash -c {shlex.quote(script)}; exit $?"
        enter = f"nsenter --target {self._process.pid} --user --net --mount --preserve-credentials"
        return f"{enter} unshare --ipc --pid --kill-child --mount-proc bash -c {shlex.quote(inner)}"


class NearBox(Box):
    """A throwaway home on the near machine."""

    def __init__(self, root, lab):
        super().__init__(root)
        self.lab = lab
        self.env["PATH"] += ":/usr/sbin"

    def host(self, script, answers=(), timeout=25, as_root="", **env):
        return super().host("exec " + self.lab.command(script, self.project, as_root), answers, timeout, **env)

    def beside(self, outsider, guarded, answers=(), flags="", **options):
        """Run Python outside the sandbox, and once it has printed a line, shell inside. $OUTSIDER is that line."""
        source = f"import os, socket, time\n{outsider}\ntime.sleep(99)"
        start = f"exec 9< <(exec python3 -uc {shlex.quote(source)}); read -r OUTSIDER <&9; export OUTSIDER"
        return self.host(f"{start}\n$RUN {flags} -- bash -c {shlex.quote(guarded)} 9<&-", answers, **options)

    def allow(self, action, patterns):
        self.configure(json.dumps({"permission": {action: patterns}}))


def python(source):
    """A shell command."""
    return "python3 -uc " + shlex.quote(f"import errno, os, signal, socket, sys, threading, time\n{source}")


def targets(result):
    return [card["target"] for card in result.cards]
