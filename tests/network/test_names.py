"""A name is judged before its lookup leaves the machine, whichever resolver sends it."""

import os
import shutil
import subprocess

import pytest
from lab import FAR, FAR_6, HERE, LAN, NEAR, python, targets

BUILDS = {
    "glibc": "cc -o {out} libc.c",
    "musl": "musl-gcc -static -o {out} libc.c",
    "go": "CGO_ENABLED=0 go build -o {out} dial.go",
    "c-ares": "cc -w -o {out} ares.c -lcares",
}
SLOW_SECONDS = float(os.environ.get("STOPLINE_TEST_SLOW_SECONDS", "1.5"))


@pytest.fixture(scope="session")
def clients(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clients")
    for name, build in BUILDS.items():
        subprocess.run(build.format(out=folder / name), shell=True, cwd=HERE / "clients", check=True)
    return folder


@pytest.fixture(params=BUILDS)
def dial(request, clients, near):
    """./dial NAME... prints what became of each."""
    shutil.copy(clients / request.param, near.project / "dial")
    return lambda names, answers=(), **options: near.run(f"./dial {names}; :", answers, **options)


def test_each_name_takes_one_card_and_a_refused_one_stays_here(dial, lab):
    lab.write_etc("resolv.conf", f"nameserver {FAR}\nsearch corp.test second.test\n")
    names = [f"{label}.example.test" for label in ("both", "secret", "six", "both")]
    result = dial(" ".join(names), ["once", "deny", "once"])
    # A resolver that had only timed out would not say that there is no such name.
    assert result.stdout.splitlines() == ["connected", "no such name", "connected", "connected"], result.output
    assert targets(result) == names[:3]
    assert {(card["kind"], card["program"]) for card in result.cards} == {("network", "dial")}
    assert set(lab.seen("dns")) == {"both.example.test", "six.example.test"}
    assert result.stderr.count("refused to connect to") == 1


def test_an_answer_may_take_longer_than_the_resolver_waits(dial, lab):
    if "STOPLINE_TEST_SLOW_SECONDS" not in os.environ:
        lab.write_etc("resolv.conf", f"nameserver {FAR}\noptions timeout:1\n")
    result = dial("both.example.test", [f"once {SLOW_SECONDS}"], timeout=SLOW_SECONDS + 60)
    assert (result.stdout, targets(result)) == ("connected\n", ["both.example.test"]), result.output


def test_a_short_name_takes_one_card_over_an_ipv6_nameserver(dial, lab):
    lab.write_etc("resolv.conf", f"nameserver {FAR_6}\nsearch first.test corp.test\n")
    result = dial("wiki secret", ["once", "deny"])
    assert result.stdout.splitlines() == ["connected", "no such name"], result.output
    assert targets(result) == ["wiki.first.test", "secret.first.test"]
    assert not any("secret" in name for name in lab.seen("dns"))


def test_where_search_domains_come_first_the_card_shows_what_was_typed(near, lab):
    lab.write_etc("resolv.conf", f"nameserver {FAR}\nsearch corp.test\noptions ndots:5\n")
    result = near.run("curl -fsS docs.example.test", ["once"])
    assert (result.stdout, targets(result)) == ("far-page\n", ["docs.example.test"])


def test_a_refused_name_does_not_leave_under_an_allowed_search_domain(near, lab):
    lab.write_etc("resolv.conf", f"nameserver {FAR}\nsearch corp.test\n")
    near.allow("network", {"*.corp.test": "allow"})
    result = near.run("curl -fsS secret.example.test; curl -fsS wiki")
    assert (result.stdout, targets(result)) == ("far-page\n", ["secret.example.test"])
    assert set(lab.seen("dns")) == {"wiki.corp.test"}


def test_a_lookup_that_nobody_answers_in_time_takes_one_card(near, lab):
    lab.write_etc("resolv.conf", f"nameserver {FAR}\nsearch corp.test\n")
    result = near.run("curl -fsS docs.example.test", ["once 30"], flags="--wait 1")
    assert (result.status, targets(result), lab.seen()) == (6, ["docs.example.test"], [])


def test_the_card_has_the_port_that_the_command_names(near):
    result = near.run("curl -fsS http://docs.example.test:8080/; :")
    assert "port 8080" in result.cards[0]["reason"]


def test_a_nameserver_that_is_down_is_passed_over(dial, lab):
    lab.write_etc("resolv.conf", f"nameserver 127.0.0.9\nnameserver {FAR}\n")
    result = dial("docs.example.test", ["once"])
    assert (result.stdout, targets(result)) == ("connected\n", ["docs.example.test"]), result.output


def test_a_long_answer_comes_over_tcp(near):
    lookup = python("print(len(socket.getaddrinfo('many.example.test', 80, socket.AF_INET, socket.SOCK_STREAM)))")
    result = near.run(lookup, ["once"])
    assert (result.stdout, len(result.cards)) == ("128\n", 1)


def test_lookups_at_the_same_moment_share_a_card_for_each_name(near):
    source = """
from concurrent.futures import ThreadPoolExecutor
def reach(number):
    socket.create_connection((f'host{number % 3}.example.test', 80)).close(); return 1
print(sum(ThreadPoolExecutor(30).map(reach, range(120))))
"""
    result = near.run(python(source), ["once 0.7"] * 3)
    assert (result.stdout, len(result.cards)) == ("120\n", 3), result.output


def test_node_resolves_both_ways(near):
    script = """require('dns').promises.resolve4('other.example.test').then(console.log)
        .then(() => fetch('http://docs.example.test/')).then(page => page.text()).then(console.log)"""
    result = near.run(f'node -e "{script}"; :', ["once 1", "once"])
    assert result.stdout.split() == ["[", "'198.51.100.3'", "]", "far-page"], result.output
    assert targets(result) == ["other.example.test", "docs.example.test"]


def test_nscd_is_passed_over(near, lab):
    (near.root / "nscd.conf").write_text("enable-cache hosts yes\npersistent hosts no\nshared hosts yes\n")
    start = f"""mount -t tmpfs run /run; mkdir /run/nscd; nscd -F -f {near.root}/nscd.conf &
        until test -S /run/nscd/socket; do sleep 0.02; done"""
    fetch = "curl -fsS secret.example.test; curl -fsS docs.example.test"
    result = near.host(f"$RUN -- sh -c '{fetch}'; test -S /run/nscd/socket", ["deny", "once"], as_root=start)
    assert (result.status, result.stdout) == (0, "far-page\n"), result.output
    assert targets(result) == ["secret.example.test", "docs.example.test"]
    assert set(lab.seen("dns")) == {"docs.example.test"}


RESOLVED = f"""
os.makedirs('/run/systemd/resolve')
varlink, stub, upstream = socket.socket(socket.AF_UNIX), *(socket.socket(type=socket.SOCK_DGRAM) for _ in 'ab')
varlink.bind('/run/systemd/resolve/io.systemd.Resolve'); varlink.listen(); stub.bind(('127.0.0.53', 53))
print()
while True:
    query, peer = stub.recvfrom(512)
    upstream.sendto(query, ('{FAR}', 53)); stub.sendto(upstream.recv(512), peer)
"""


def test_resolved_is_asked_only_what_is_allowed(dial, near, lab):
    lab.write_etc("resolv.conf", "nameserver 127.0.0.53\noptions edns0 trust-ad\n")
    varlink = python("print(socket.socket(socket.AF_UNIX).connect_ex('/run/systemd/resolve/io.systemd.Resolve'))")
    start = f"mount -t tmpfs run /run; read < <({python(RESOLVED)})"
    result = dial(f"secret.example.test docs.example.test; {varlink}", ["deny", "once"], as_root=start)
    assert result.stdout.splitlines() == ["no such name", "connected", "2"], result.output
    assert result.kinds == ["network", "network"]
    assert set(lab.seen("dns")) == {"docs.example.test"}


def test_a_hand_made_query_carries_nothing_but_an_allowed_question(near, lab):
    near.allow("network", {"*.example.test": "allow"})
    source = f"""
def query(*labels, extra=b''):
    name = b''.join(bytes([len(label)]) + label for label in labels)
    return b'id\\1\\0\\0\\1\\0\\0\\0\\0\\0' + bytes([bool(extra)]) + name + b'\\0\\0\\1\\0\\1' + extra
record = b'\\6secret\\0\\0\\x10\\0\\1\\0\\0\\0\\0\\0\\7\\6secret'
plain, connected = (socket.socket(type=socket.SOCK_DGRAM) for _ in 'ab')
connected.connect(('{FAR}', 53))
for wire in (b'secret', query(b'secret.example', b'test'), query(b'docs', b'example', b'test', extra=record)):
    connected.send(wire)
    try: print(plain.sendto(wire, ('{FAR}', 53)) > 0)
    except PermissionError: print('refused')
print(sorted(connected.recv(512)[3] & 15 for _ in 'ab'))
"""
    result = near.run(python(source))
    assert (result.stdout.splitlines(), result.cards) == (["refused", "refused", "True", "[0, 3]"], []), result.output
    assert lab.seen("dns") == ["docs.example.test"] * 2
    assert not any(b"secret" in bytes.fromhex(wire) for wire in lab.seen("dns bytes"))


def test_a_reply_seems_to_come_from_the_server_that_was_asked(near):
    near.allow("network", "allow")
    source = f"""
import dns.message, select
for family, server in ((socket.AF_INET, '{FAR}'), (socket.AF_INET6, '::ffff:{FAR}')):
    s = socket.socket(family, socket.SOCK_DGRAM); s.connect((server, 53))
    s.send(dns.message.make_query('docs.example.test', 'A').to_wire()); select.select([s], [], [])
    reply, source = s.recvfrom(512)
    print(source[:2] == (server, 53), dns.message.from_wire(reply).answer[0][0])
import dns.resolver
print(dns.resolver.resolve('docs.example.test')[0])
"""
    result = near.run(python(source))
    assert result.stdout.split() == ["True", FAR, "True", FAR, FAR], result.output


def test_localhost_and_reverse_lookups_take_no_card(near, lab):
    result = near.run(python(f"print(socket.gethostbyname('app.localhost'), socket.getfqdn('{FAR}'))"))
    assert (result.stdout, result.cards, lab.seen()) == (f"127.0.0.1 {FAR}\n", [], [])


def test_a_name_in_the_hosts_file_is_on_the_card(near, lab):
    lab.write_etc("hosts", f"{FAR} build.test # ours\n{LAN} nas\n")
    result = near.run("curl -fsS build.test; curl -fsS nas", ["once", "once"])
    assert (result.stdout, targets(result)) == ("far-page\n" * 2, ["build.test:80", "nas:80"])
    assert LAN in result.cards[1]["reason"]


def test_an_allowed_name_on_the_lan_is_judged_as_that_address_too(near, lab):
    near.allow("network", {"*.example.test": "allow"})
    result = near.run("curl -fsS lan.example.test")
    assert (targets(result), lab.seen("web")) == ([f"{LAN}:80"], [])
    assert "lan.example.test leads here" in result.cards[0]["reason"]
    assert "a neighbour on near" in result.cards[0]["reason"]
    near.allow("network", {"*.example.test": "allow", "192.168.77.0/24": "allow"})
    result = near.run("curl -fsS lan.example.test")
    assert (result.stdout, result.cards) == ("far-page\n", [])


def test_an_allowed_name_on_this_machine_is_judged_as_that_port_too(near):
    near.allow("network", {"*.example.test": "allow"})
    outsider = "server = socket.create_server(('', 8125)); print()"
    result = near.beside(outsider, "curl -m 9 loop.example.test:8125 near.example.test:8125")
    assert (result.status, targets(result)) == (7, ["127.0.0.1:8125", f"{NEAR}:8125"])
    assert all("example.test leads here" in card["reason"] and "python" in card["reason"] for card in result.cards)
