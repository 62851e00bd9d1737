"""Bulk transfer, and the time added to a connection and a lookup: bare against guarded, in the tests' own network.

make benchmark ONLY=network
"""

import json
import statistics
import sys
import tempfile

from lab import Lab, NearBox, python
from timing import heading, row

PROGRAM = """
import json, select
def timed(action, count):
    times = []
    for _ in range(count):
        start = time.perf_counter(); made = action(); times.append(time.perf_counter() - start)
        made and made()
    return sorted(times)[count // 2] * 1000
def connect(address, is_blocking, then=lambda: None):
    client = socket.socket(); client.setblocking(is_blocking)
    if client.connect_ex(address): select.select([], [client], [])
    client.getpeername()
    return lambda: (then(), client.close())
def lookup():
    socket.getaddrinfo('docs.example.test', 9, socket.AF_INET)
def bulk():
    with socket.create_connection(far) as client:
        for _ in range(1024): client.sendall(block)
        client.shutdown(socket.SHUT_WR)
        assert int(client.recv(99)) == 1 << 30

figures = {'first lookup, at once': timed(lookup, 1), 'later lookups': timed(lookup, 50)}
far, block = (socket.gethostbyname('docs.example.test'), 9), bytes(1 << 20)
server = socket.create_server(('127.0.0.1', 0))
for mode, is_blocking in (('blocking', True), ('non-blocking', False)):
    figures[f'connect to a far host, {mode}'] = timed(lambda: connect(far, is_blocking), 200)
    own = lambda: connect(server.getsockname(), is_blocking, lambda: server.accept()[0].close())
    figures[f'connect to its own server, {mode}'] = timed(own, 200)
sender = socket.socket(type=socket.SOCK_DGRAM)
figures['addressed datagram'] = timed(lambda: sender.sendto(b'x', far) and None, 200)
figures['send 1 GiB'] = timed(bulk, 3)
print(json.dumps(figures))
"""


def measure(near, rounds):
    """The two take turns, so that other load on the machine falls on both."""
    runs = {"bare": [], "guarded": []}
    for _ in range(rounds):
        for name, run in (("bare", near.host), ("guarded", near.run)):
            result = run(python(PROGRAM), timeout=120)
            assert result.status == 0 and not result.cards, result.output
            runs[name].append(json.loads(result.stdout))
    return runs


def main(rounds=5):
    with tempfile.TemporaryDirectory() as network, tempfile.TemporaryDirectory() as home:
        lab = Lab(network)
        try:
            near = NearBox(home, lab)
            near.allow("network", {"docs.example.test": "allow"})
            runs = measure(near, int(rounds))
        finally:
            lab.close()
    heading("Network, ms", "Bare", "Stopline", "Added", "Ratio")
    for name in runs["bare"][0]:
        bare, guarded = (statistics.median(run[name] for run in each) for each in runs.values())
        row(name, *(f"{each:.3f}" for each in (bare, guarded, guarded - bare)), f"{guarded / bare:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
