"""Every way to send to an address is judged, and behaves as the kernel's own call would."""

import pytest
from lab import FAR, FAR_6, python, targets

SENDMMSG = """
import ctypes, struct
def sendmmsg(sender, messages):
    kept, headers = [], b''
    def at(content):
        kept.append(ctypes.create_string_buffer(content)); return ctypes.addressof(kept[-1])
    for content, (host, port) in messages:
        name = struct.pack('H', socket.AF_INET) + port.to_bytes(2) + socket.inet_aton(host) + bytes(8)
        headers += struct.pack('QI4xQQ32x', at(name), 16, at(struct.pack('QQ', at(content), len(content))), 1)
    vector = ctypes.create_string_buffer(headers, len(headers))
    count = ctypes.CDLL(None, use_errno=True).sendmmsg(sender.fileno(), vector, len(messages), 0)
    if count < 0: raise OSError(ctypes.get_errno(), '')
    return [struct.unpack_from('I', vector, 64 * index + 56)[0] for index in range(count)]
"""
WAYS = {
    "connect": "s = tcp(); s.connect(V4); s.send(b'hi')",
    "connect without blocking": "s = tcp(); s.settimeout(9); s.connect(V4); s.send(b'hi')",
    "connected UDP": "s = udp(); s.connect(V4); s.send(b'hi')",
    "sendto": "s = udp(); s.sendto(b'hi', V4)",
    "sendto from a chosen port": "s = udp(); s.bind(('', 5354)); s.sendto(b'hi', V4)",
    "sendmsg": "s = udp(); s.sendmsg([b'h', b'', b'i'], [], 0, V4)",
    "sendmmsg": "s = udp(); assert sendmmsg(s, [(b'hi', V4)]) == [2]",
    "fast open": "s = tcp(); assert s.sendto(b'hi', socket.MSG_FASTOPEN, V4) == 2",
    "fast open by sendmsg": "s = tcp(); assert s.sendmsg([b'hi'], [], socket.MSG_FASTOPEN, V4) == 2",
    "fast open by option": "s = tcp(); s.setsockopt(6, 30, 1); s.connect(V4); s.send(b'hi')",
    "mapped connect": "s = tcp(socket.AF_INET6); s.connect(MAPPED); s.send(b'hi')",
    "mapped sendto": "s = udp(socket.AF_INET6); s.sendto(b'hi', MAPPED)",
    "IPv6 connect": "s = tcp(socket.AF_INET6); s.connect(V6); s.send(b'hi')",
    "IPv6 sendto": "s = udp(socket.AF_INET6); s.sendto(b'hi', V6)",
}
EVERY_WAY = f"""{SENDMMSG}
V4, V6, MAPPED = ('{FAR}', 7), ('{FAR_6}', 7), ('::ffff:{FAR}', 7)
tcp = lambda family=socket.AF_INET: socket.socket(family)
udp = lambda family=socket.AF_INET: socket.socket(family, socket.SOCK_DGRAM)
for name, way in {WAYS!r}.items():
    try: exec(way); print(name, '=', s.recv(9).decode())
    except OSError as error: print(name, '=', errno.errorcode[error.errno])
"""


@pytest.mark.parametrize(("answer", "outcome"), [("once", "hi"), ("deny", "EACCES")])
def test_every_way_to_send_is_judged(near, lab, answer, outcome):
    result = near.run(python(EVERY_WAY), [answer, answer])
    assert result.stdout.splitlines() == [f"{name} = {outcome}" for name in WAYS], result.output
    assert targets(result) == [f"{FAR}:7", f"[{FAR_6}]:7"]
    assert len(lab.seen()) == (len(WAYS) if answer == "once" else 0)


def test_sendmmsg_stops_at_a_refused_address(near, lab):
    near.allow("network", {FAR: "allow", "198.51.100.3": "deny"})
    batch = f"[(b'one', ('{FAR}', 7)), (b'three', ('{FAR}', 7)), (b'x', ('198.51.100.3', 7)), (b'y', ('{FAR}', 7))]"
    result = near.run(python(f"{SENDMMSG}s = socket.socket(type=2); print(sendmmsg(s, {batch})); s.recv(9); s.recv(9)"))
    assert (result.stdout, lab.seen("udp")) == ("[3, 5]\n", ["one", "three"]), result.output


@pytest.mark.parametrize(("answer", "outcome"), [("once", "b'ping'"), ("deny", "refused")])
def test_a_ping_is_judged(near, answer, outcome):
    source = f"""
s = socket.socket(socket.AF_INET, socket.SOCK_DGRAM, socket.IPPROTO_ICMP)
try: s.sendto(bytes([8, 0, 0, 0, 0, 0, 0, 1]) + b'ping', ('{FAR}', 0)); print(s.recv(99)[8:])
except PermissionError: print('refused')
"""
    result = near.run(python(source), [answer], as_root="echo 0 0 > /proc/sys/net/ipv4/ping_group_range")
    assert (result.stdout.strip(), targets(result)) == (outcome, [FAR]), result.output


def test_other_kinds_of_socket_get_an_errno(near):
    source = """
kinds = [(socket.AF_INET, socket.SOCK_RAW, 1), (socket.AF_INET6, socket.SOCK_RAW, 58),
         (socket.AF_PACKET, socket.SOCK_RAW, 0), (socket.AF_VSOCK, socket.SOCK_STREAM, 0),
         (socket.AF_INET, socket.SOCK_STREAM, 262)]
for kind in kinds:
    try: socket.socket(*kind); print('made')
    except OSError: print('refused')
try: socket.socket().setsockopt(socket.IPPROTO_IP, socket.IP_OPTIONS, bytes([1, 1, 1, 1]))
except PermissionError: print('refused')
print([name for _, name in socket.if_nameindex() if name == 'near'])
"""
    assert near.run(python(source)).stdout.split() == ["refused"] * 6 + ["['near']"]


# The same program runs bare and guarded. With a second thread alive, the broker must perform each sendmsg itself.
LIKE_THE_KERNEL = """
import ctypes, hashlib, struct
threading.Thread(target=time.sleep, args=(99,), daemon=True).start()
def show(name, action):
    try: print(name, action())
    except OSError as error: print(name, errno.errorcode[error.errno])
def in_thread(action):
    thread = threading.Thread(target=action); thread.start(); return thread
def tcp_pair():
    server = socket.create_server(('127.0.0.1', 0))
    return socket.create_connection(server.getsockname()), server.accept()[0]
def limit(sender):
    sender.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack('qq', 0, 50_000)); return sender
def full_pair():
    a, b = socket.socketpair(); a.send(bytes(1 << 24), socket.MSG_DONTWAIT); return a, b
def full_listener(family, address):
    server = socket.socket(family); server.bind(address); server.listen(0)
    first = socket.socket(family); first.connect(server.getsockname()); return server, first
class Alarm(Exception): pass
def ring(*_): raise Alarm
def interrupted(action):
    signal.signal(signal.SIGALRM, ring); signal.setitimer(signal.ITIMER_REAL, 0.1)
    try: return action()
    except Alarm: return 'interrupted'

pieces = [bytes(range(251)) * 40_000, b'', b'middle', bytes(range(241)) * 50_000]
for a, b in (socket.socketpair(), tcp_pair()):
    reader = in_thread(lambda: print(hashlib.md5(b.makefile('rb').read()).hexdigest()))
    show('big', lambda: a.sendmsg(pieces)); a.close(); reader.join()
for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM, socket.SOCK_SEQPACKET):
    a, b = socket.socketpair(type=kind)
    in_thread(lambda: socket.send_fds(a, [b'x'], [os.open('notes.txt', 0), os.open('src/app.py', 0)])).join()
    show('passed', lambda: [os.read(each, 99) for each in socket.recv_fds(b, 1, 2)[1]])
    show('not a descriptor', lambda: socket.send_fds(a, [b'x'], [999]))
    show('empty', lambda: a.sendmsg([]))
a, b = socket.socketpair()
show('part', lambda: 0 < a.sendmsg(pieces, [], socket.MSG_DONTWAIT) < 1 << 20)
a, b = full_pair()
show('full', lambda: a.sendmsg([b'x'], [], socket.MSG_DONTWAIT))
show('signal', lambda: interrupted(lambda: a.sendmsg([b'x'])))
show('time limit', lambda: limit(a).sendmsg([b'x']))
a, b = socket.socketpair()
show('part in time', lambda: 0 < limit(a).sendmsg(pieces) < 1 << 20)
a, b = socket.socketpair()
in_thread(lambda: (b.recv(1), b.close()))
show('part before the end', lambda: a.sendmsg(pieces) > 0)
a, b = socket.socketpair(); b.close()
signal.signal(signal.SIGPIPE, signal.SIG_DFL); signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPIPE])
for flags in (socket.MSG_NOSIGNAL, 0):
    show('closed', lambda: a.sendmsg([b'x'], [], flags)); print(signal.sigpending())
show('too long', lambda: socket.socket(type=2).sendto(bytes(70_000), ('127.0.0.1', 9)))
for family, address in ((socket.AF_INET, ('127.0.0.1', 0)), (socket.AF_UNIX, '\\0full')):
    server, first = full_listener(family, address)
    show('connect signal', lambda: interrupted(lambda: socket.socket(family).connect(server.getsockname())))
    show('connect time limit', lambda: limit(socket.socket(family)).connect(server.getsockname()))
in_thread(lambda: (time.sleep(0.1), server.accept()))
show('connect waits for room', lambda: socket.socket(socket.AF_UNIX).connect('\\0full'))
a, b = tcp_pair()
show('connect twice', lambda: a.connect(a.getpeername()))
show('closed port', lambda: socket.socket().connect(('127.0.0.1', 1)))
show('no such name', lambda: socket.socket(socket.AF_UNIX).connect('\\0nobody'))
show('no such path', lambda: socket.socket(socket.AF_UNIX).connect('nobody'))
show('not a socket', lambda: socket.socket(socket.AF_UNIX).connect('notes.txt'))
libc, s = ctypes.CDLL(None, use_errno=True), socket.socket()
bad_addresses = [(s.fileno(), b'\\2\\0', 2), (s.fileno(), None, 16), (s.fileno(), bytes(999), 999)]
for arguments in (*bad_addresses, (999, bytes(16), 16), (1, bytes(16), 16)):
    print(libc.connect(*arguments), errno.errorcode[ctypes.get_errno()])
"""


def test_brokered_calls_behave_as_the_kernels_own(near):
    bare, guarded = near.host(python(LIKE_THE_KERNEL)), near.run(python(LIKE_THE_KERNEL))
    assert (bare.status, bare.stderr) == (0, "")
    assert sorted(guarded.output.splitlines()) == sorted(bare.stdout.splitlines())
    assert guarded.cards == []
