"""Servers on this machine: the session's own, and other people's."""

import pytest
from lab import FAR, NEAR, python, targets

KNOCK = f"""
import urllib.request
def knock(protocol, host, port):
    return urllib.request.urlopen(f'http://{FAR}/knock/{{protocol}}/{{host}}/{{port}}').read().decode()
"""


def test_the_sessions_own_servers_take_no_card(near):
    source = """
servers = {'127.0.0.1': ['localhost'], '127.0.0.9': ['127.0.0.9'], '0.0.0.0': ['127.0.0.1', '0.0.0.0', 'app.localhost'],
           '::1': ['::1'], '::': ['::1', '::', '127.0.0.1', '::ffff:127.0.0.1']}
for bound, names in servers.items():
    for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM):
        with socket.socket(socket.AF_INET6 if ':' in bound else socket.AF_INET, kind) as server:
            server.bind((bound, 0 if kind == socket.SOCK_STREAM else 5355))
            kind == socket.SOCK_STREAM and server.listen()
            for name in names:
                family = socket.AF_INET6 if ':' in name else socket.AF_INET
                client, address = socket.socket(family, kind), (name, server.getsockname()[1])
                if kind == socket.SOCK_STREAM:
                    client.connect(address); server.accept()[0].send(b'ok')
                else:
                    client.sendto(b'ok', address); server.sendto(*server.recvfrom(9))
                print(client.recv(9).decode())
unbound = socket.socket(); unbound.listen()
socket.create_connection(('127.0.0.1', unbound.getsockname()[1])); print('ok')
"""
    result = near.run(python(source))
    assert (result.stdout.split(), result.cards) == (["ok"] * 21, []), result.output


def test_the_persons_browser_reaches_a_server_in_the_session(near):
    script = """$RUN -- python3 -m http.server 8124 2>/dev/null &
        until curl -fs localhost:8124/notes.txt; do sleep 0.05; done"""
    result = near.host(script)
    assert (result.stdout.split()[-1], result.cards) == ("first", [])


@pytest.mark.parametrize(
    ("rule", "answer", "state", "cards"),
    [(None, "", "closed", 0), ("deny", "", "closed", 0), ("allow", "", "open", 0), ("ask", "once", "open", 2)],
)
def test_a_wildcard_listener_is_closed_to_other_machines_unless_a_rule_opens_it(near, rule, answer, state, cards):
    rules = {"network": {FAR: "allow"}, "listen": {"8126": rule, "8127": rule} if rule else {"9": "allow"}}
    near.configure(str({"permission": rules}))
    source = f"""{KNOCK}
cases = (socket.AF_INET, 8126, '{NEAR}', '127.0.0.1'), (socket.AF_INET6, 8127, '2001:db8::1', '::1')
for family, port, host, here in cases:
    server = socket.create_server(('', port), family=family)
    try: server.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b'')
    except PermissionError: pass
    print(knock('tcp', host, port))
    server = socket.socket(family, socket.SOCK_DGRAM); server.bind(('', port))
    knock('udp', host, port); socket.socket(family, socket.SOCK_DGRAM).sendto(b'from here', (here, port))
    print('open' if server.recv(99) == b'from far' else 'closed')
"""
    result = near.run(python(source), [answer] * 2)
    assert (result.stdout.split(), len(result.cards)) == ([state] * 4, cards), result.output


def test_listening_on_an_outward_address_asks(near):
    result = near.run(python(f"socket.create_server(('{NEAR}', 8128))"))
    assert "PermissionError" in result.stderr
    assert [(card["action"], card["target"]) for card in result.cards] == [("listen", f"{NEAR}:8128")]


def test_the_session_cannot_pose_as_a_nameserver(near):
    source = """
for port in (54, 53):
    try: socket.socket(type=socket.SOCK_DGRAM).bind(('127.0.0.53', port)); print('bound')
    except PermissionError: print('refused')
"""
    result = near.host("true", as_root=f"cd {near.project}; $RUN -- {python(source)}")
    assert result.stdout.split() == ["bound", "refused"], result.output


def test_someone_elses_port_asks_by_every_spelling(near):
    outsider = """
server = socket.create_server(('::', 8125), family=socket.AF_INET6, dualstack_ipv6=True)
datagrams = socket.socket(type=socket.SOCK_DGRAM); datagrams.bind(('127.0.0.1', 8130)); print(os.getpid())"""
    source = f"""
for host in ('127.0.0.1', '0.0.0.0', '127.9.9.9', '::1', '::', '::ffff:127.0.0.1', '{NEAR}', '2001:db8::1'):
    print(socket.socket(socket.AF_INET6 if ':' in host else socket.AF_INET).connect_ex((host, 8125)))
print(socket.socket(type=socket.SOCK_DGRAM).connect_ex(('127.0.0.1', 8130)))
"""
    result = near.beside(outsider, f"echo $OUTSIDER; {python(source)}")
    pid, *errors = result.stdout.split()
    assert errors == ["13"] * 9
    assert all(f"process {pid}, listens there" in card["reason"] for card in result.cards)
    assert targets(result)[0] == "127.0.0.1:8125"


def test_a_grant_for_one_local_port_opens_no_other(near):
    outsider = "servers = [socket.create_server(('127.0.0.1', port)) for port in (8125, 8126)]; print()"
    connect = python("print([socket.socket().connect_ex(('localhost', port)) for port in (8125, 8126)])")
    result = near.beside(outsider, f"{connect}; {connect}", ["task", "deny"])
    assert (result.stdout, len(result.cards)) == ("[0, 13]\n" * 2, 2)


def test_the_session_cannot_share_someone_elses_port(near):
    outsider = "server = socket.create_server(('', 8125), reuse_port=True); print()"
    source = """
for family in (socket.AF_INET, socket.AF_INET6):
    try: socket.create_server(('', 8125), family=family, reuse_port=True, dualstack_ipv6=family == socket.AF_INET6)
    except OSError as error: print(errno.errorcode[error.errno])
"""
    assert near.beside(outsider, python(source)).stdout.split() == ["EADDRINUSE"] * 2
