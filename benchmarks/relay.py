"""What opening a connection adds: direct, through the relay with a secret put in, and through a plain mitmproxy.

make benchmark ONLY=relay
"""

import json
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from lab import Lab, NearBox

SERVER = """
const fs = require("fs"), block = Buffer.alloc(1e6, "0123456789abcdef\\n");
const options = { key: fs.readFileSync(process.argv[1]), cert: fs.readFileSync(process.argv[2]), allowHTTP1: true };
require("http2").createSecureServer(options, async (request, response) => {
  const count = request.url === "/bulk" ? 500 : 0;
  response.writeHead(200, { "content-length": count * block.length + 2, "content-type": "application/octet-stream" });
  for (let i = 0; i < count; i++) response.write(block) || (await new Promise((on) => response.once("drain", on)));
  response.end("ok");
}).listen(8444, () => console.log("ready"));
"""
TOKEN = "a81Kf0zQ7pLm2Xw9b72Jg1yR"
AT = "https://loop.example.test:8444"
WORKLOADS = {
    "1,000 requests, kept alive": f"--http1.1 {AT}/[1-1000]",
    "a download of 500 MB": f"--http1.1 {AT}/bulk",
    "200 new connections": f"--http1.1 -H Connection:close {AT}/[1-200]",
    "1,000 requests over HTTP/2": f"--http2 {AT}/[1-1000]",
    "a download of 500 MB over HTTP/2": f"--http2 {AT}/bulk",
}
# It prints the milliseconds of each workload. The first request, which loads what a way needs, is not timed.
CLIENT = f"""
get() {{ curl -fsS --no-sessionid -H "Authorization: Bearer $API_TOKEN" $OPTIONS "$@" >/dev/null; }}
set -ef; get {AT}/
for workload in {shlex.join(WORKLOADS.values())}; do
    start=$(date +%s%N); get $workload; echo $(( ($(date +%s%N) - start) / 1000000 ))
done
"""
WAYS = {
    "direct": f"bash -c {shlex.quote(CLIENT)}",
    "Stopline": f"$RUN -- bash -c {shlex.quote(CLIENT)}",
    "mitmproxy": f"OPTIONS='-x 127.0.0.1:8445 --cacert mitm/mitmproxy-ca-cert.pem' bash -c {shlex.quote(CLIENT)}",
}


def measure(near, lab, mitmdump, rounds):
    """The ways take turns, so that other load on the machine falls on all."""
    options = f"confdir=mitm stream_large_bodies=1m ssl_verify_upstream_trusted_ca={lab.www}/tls.crt"
    script = f"""set -e
        read -r _ < <(exec node -e {shlex.quote(SERVER)} {lab.folder}/tls.key {lab.www}/tls.crt)
        {mitmdump} -q -p 8445 --set {" --set ".join(options.split())} &
        until curl -so /dev/null 127.0.0.1:8445; do sleep 0.1; done
        for round in $(seq {rounds}); do {"; ".join(WAYS.values())}; done"""
    result = near.host(script, timeout=300 * rounds, API_TOKEN=TOKEN, **lab.trust)
    assert result.status == 0 and not result.cards, result.output
    times, stride = [int(line) for line in result.stdout.split()], len(WAYS) * len(WORKLOADS)
    return [statistics.median(times[at::stride]) for at in range(stride)]


def megabytes_of_a_session(near, lab):
    """Its own processes' share of memory, after a download through the relay."""
    client = f'curl -fsS -H "Authorization: Bearer $API_TOKEN" {AT}/bulk >/dev/null; echo; read -r _'
    script = f"""read -r _ < <(exec node -e {shlex.quote(SERVER)} {lab.folder}/tls.key {lab.www}/tls.crt)
        coproc $RUN -- sh -c {shlex.quote(client)}; read -r _ <&$COPROC
        for pid in $(pgrep -x stopline); do cat /proc/$pid/smaps_rollup; done | awk '/^Pss:/ {{print $2}}'"""
    shares = near.host(script, timeout=120, API_TOKEN=TOKEN, **lab.trust).stdout.split()
    return sum(map(int, shares)) * 1024 / 1e6


def main(rounds, peers):
    folder = Path(peers, "mitmproxy")
    if not (folder / "bin/mitmdump").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", "mitmproxy"], check=True)
    with tempfile.TemporaryDirectory() as network, tempfile.TemporaryDirectory() as home:
        lab = Lab(network)
        try:
            lab.write_etc("hosts", "127.0.0.1 localhost loop.example.test\n")
            near = NearBox(home, lab)
            secrets = {"API_TOKEN": {"hosts": ["loop.example.test"]}}
            near.configure(json.dumps({"permission": {"network": "allow"}, "secrets": secrets}))
            medians = measure(near, lab, folder / "bin/mitmdump", int(rounds))
            megabytes = megabytes_of_a_session(near, lab)
        finally:
            lab.close()
    print(f"| Median of {rounds} rounds, ms | {' | '.join(WAYS)} | Added, against mitmproxy |\n|---|---|---|---|---|")
    for at, name in enumerate(WORKLOADS):
        direct, ours, theirs = medians[at :: len(WORKLOADS)]
        print(f"| {name} | {direct:,.0f} | {ours:,.0f} | {theirs:,.0f} | {(ours - direct) / (theirs - direct):.2f} |")
    print(f"A session that has used the relay: {megabytes:.1f} MB (PSS)")


if __name__ == "__main__":
    main(*sys.argv[1:])
