import database_servers
import pytest
from database_servers import PASSWORD

pytestmark = pytest.mark.tools

_SOURCE = """
import os, redis, socket, urllib.parse
url = urllib.parse.urlsplit(os.environ["REDIS_URL"])
def is_refused(reply): return isinstance(reply, redis.exceptions.NoPermissionError) and "stopline" in str(reply)
for options in [
    dict(port=url.port, protocol=2), dict(port=url.port, protocol=3), dict(unix_socket_path=os.environ["SOCKET"]),
    dict(port=int(os.environ["TLS_PORT"]), ssl=True, ssl_cert_reqs="none"),
]:
    db = redis.Redis("127.0.0.1", password=url.password, socket_timeout=100, **options)
    pipe = db.pipeline(transaction=False).set("a", "flushall" * 200000).flushall().get("a")
    first, second, third, last = pipe.eval("return redis.call('FLUSHDB')", 0).execute(raise_on_error=False)
    assert first and is_refused(second) and third == b"flushall" * 200000 and is_refused(last)
    try: db.pipeline().set("kept", 0).flushall().execute()
    except redis.ResponseError as error: assert is_refused(error)
    assert db.config_get("requirepass") == {"requirepass": url.password}
with socket.create_connection(("127.0.0.1", url.port)) as raw:
    raw.sendall(b"AUTH %s\\r\\n*1\\r\\n$4\\r\\nPING\\r\\nFlushAll\\n" % url.password.encode())
    raw.sendall(b"*2\\r\\n$3\\r\\nGET\\r\\n$4\\r\\nkept\\r\\nquit\\r\\n")
    print(*(line.split()[0] for line in raw.makefile()))
"""


def test_logins_pipelines_and_transactions_over_each_transport(box):
    box.configure('permission: {network: {"127.0.0.1": allow}, socket: allow}')
    with database_servers.redis() as server:
        places = {"SOCKET": f"{server.folder}/db.sock", "TLS_PORT": str(server.other_port)}
        url = f"redis://:{PASSWORD}@127.0.0.1:{server.port}"
        result = box.python(_SOURCE, ["task", "deny", "deny"] * 3, REDIS_URL=url, **places)
        assert result.stdout.split() == ["+OK", "+PONG", "-NOPERM", "$2", "42", "+OK"], result.output
        assert result.kinds == ["key", "stop_line", "stop_line"] * 3
        assert result.cards[1]["target"] == f"the keys at 127.0.0.1:{server.port}"
        assert server.query("get kept") == "42"
        assert "flush" not in server.query("info commandstats")


def test_a_tunnel_of_the_sessions_is_no_server_of_its_own_and_gets_no_secret(box):
    box.configure('permission: {network: {"127.0.0.1": allow}}')
    with database_servers.redis() as server:
        server.query("config set requirepass ''")
        script = """node -e 'const net = require("net")
net.createServer((near) => near.pipe(net.connect(process.env.PORT, "127.0.0.1")).pipe(near))
  .listen(0, function () { console.log(this.address().port) })' > port &
until test -s port; do sleep 0.1; done; read port < port
redis-cli -p $port flushall; echo flushall | redis-cli -p $port; redis-cli -p $port auth $DB_PASSWORD"""
        result = box.run(script, PORT=str(server.port), DB_PASSWORD=PASSWORD)
        assert (result.kinds, server.query("get kept")) == (["stop_line", "stop_line"], "42"), result.output
        assert "where the session itself listens" in result.output


def test_the_server_cannot_be_made_to_repeat_the_password(box):
    box.configure('permission: {network: {"127.0.0.1": allow}}')
    script = """login="auth $DB_PASSWORD"; say() { printf '%s\\n' "$login" "$@" | redis-cli -p $PORT; }
say "hello 2 setname auth setname $DB_PASSWORD" 'client getname' 'config get masterauth' "hello 2 auth a $DB_PASSWORD"
"""
    for options, reply in (("", "WRONGPASS"), ("--rename-command hello ''", "unknown command 'hello'")):
        with database_servers.redis(f"--masterauth {PASSWORD} {options}") as server:
            result = box.run(script, ["task"], PORT=str(server.port), DB_PASSWORD=PASSWORD)
        assert "masterauth\nstopline" in result.stdout and reply in result.stdout and PASSWORD not in result.output
