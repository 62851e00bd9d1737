"""Unix sockets, with lookalikes of the dangerous ones made in the test's own folders."""

from lab import python, targets

LISTEN = """
def listen(name, kind=socket.SOCK_STREAM):
    if name[0] != '\\0':
        name = os.path.expanduser(name); os.makedirs(os.path.dirname(name), exist_ok=True)
    held.append(socket.socket(socket.AF_UNIX, kind)); held[-1].bind(name)
    kind == socket.SOCK_DGRAM or held[-1].listen()
held = []
"""


def listening(*names):
    return f"{LISTEN}\nfor name in {names!r}: listen(name)\nprint()"


def connecting(*names):
    return python(f"for n in {names!r}: print(socket.socket(socket.AF_UNIX).connect_ex(os.path.expanduser(n)))")


def test_the_sessions_own_sockets_take_no_card(near):
    source = """
for name in ('here.sock', os.environ['TMPDIR'] + '/s', '\\0own\\0name', '', 'x' * 107):
    for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM):
        server, client = (socket.socket(socket.AF_UNIX, kind) for _ in 'ab')
        server.bind(name); address = server.getsockname()
        assert not name or os.fsdecode(address) == name
        if kind == socket.SOCK_STREAM:
            server.listen(); client.connect(address); server.accept()[0].send(b'ok')
        else:
            client.bind(''); client.sendto(b'ok', address); server.sendto(*server.recvfrom(9))
        print(client.recv(9).decode())
        isinstance(address, str) and os.unlink(address)
"""
    result = near.run(python(source))
    assert (result.stdout.split(), result.cards) == (["ok"] * 10, []), result.output


def test_a_socket_is_judged_by_its_real_path_or_abstract_name(near):
    outsider = listening("~/other/app.sock", "~/other/docker.sock", "\0app")
    links = "ln -s ~/other/docker.sock harmless; ln -s ~/other folder"
    script = f"{links}; {connecting('folder/app.sock', 'harmless', chr(0) + 'app')}"
    result = near.beside(outsider, script, ["once", "deny", "once"])
    assert result.stdout.split() == ["0", "13", "0"]
    assert targets(result) == [f"{near.other}/app.sock", f"{near.other}/docker.sock", "@app"]
    assert result.kinds == ["socket", "protected", "socket"]


def test_a_card_says_when_a_socket_hands_over_control(near):
    names = ("/run/docker.sock", "/run/user/1000/bus", "~/other/tmux-1000/default", "/run/user/1000/wayland-0")
    names += ("\0/tmp/.X11-unix/X7", "\0/tmp/dbus-abc", "~/proj/docker.sock")
    near.allow("socket", "allow")
    result = near.beside(listening(*names), connecting(*names), as_root="mount -t tmpfs run /run")
    assert (result.stdout.split(), result.kinds) == (["13"] * len(names), ["protected"] * len(names)), result.output
    assert all("hands over control" in card["reason"] for card in result.cards)


def test_an_abstract_name_is_the_sessions_only_while_it_holds_that_socket(near):
    outsider = f"""{LISTEN}listen('\\0twin'); print()
while not os.path.exists('closed'): time.sleep(0.01)
listen('\\0later'); open('bound', 'w')"""
    source = f"""{LISTEN}
listen('\\0twin', socket.SOCK_DGRAM); listen('\\0later'); held.pop().close(); open('closed', 'w')
while not os.path.exists('bound'): time.sleep(0.01)
print([socket.socket(socket.AF_UNIX).connect_ex(name) for name in ('\\0twin', '\\0later')])
"""
    result = near.beside(outsider, python(source))
    assert (result.stdout, targets(result)) == ("[13, 13]\n", ["@twin", "@later"]), result.output


def test_a_datagram_to_someone_elses_socket_asks(near):
    outsider = f"{LISTEN}listen('~/other/log.sock', socket.SOCK_DGRAM); print()"
    source = """
s, path = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM), os.path.expanduser('~/other/log.sock')
for send in (lambda: s.sendto(b'x', path), lambda: s.sendmsg([b'x'], [], 0, path)):
    try: send()
    except PermissionError: print('refused')
"""
    result = near.beside(outsider, python(source))
    assert (result.stdout.split(), result.kinds) == (["refused"] * 2, ["socket"])


def test_a_rule_allows_a_socket(near):
    near.allow("socket", {"~/other/*.sock": "allow"})
    result = near.beside(listening("~/other/app.sock"), connecting("~/other/app.sock"))
    assert (result.stdout, result.cards) == ("0\n", [])


def test_a_signed_commit_takes_one_card_and_the_key_stays_guarded(near):
    script = """set -e
        ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_signing
        eval "$(ssh-agent -a ~/other/a.sock)" >/dev/null; ssh-add -q ~/.ssh/id_signing
        git config --global gpg.format ssh; git config --global user.signingkey ~/.ssh/id_signing.pub
        $RUN -- bash -c 'git commit -q -S --allow-empty -m signed; cat ~/.ssh/id_signing' || true
        git cat-file commit HEAD"""
    result = near.host(script, ["once", "deny"])
    assert "BEGIN SSH SIGNATURE" in result.stdout, result.output
    assert "PRIVATE KEY" not in result.output
    assert targets(result) == [f"{near.other}/a.sock", f"{near.home}/.ssh/id_signing"]
    assert result.kinds == ["key", "key"]
