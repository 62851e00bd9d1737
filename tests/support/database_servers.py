"""Real database servers, each started by a test in a folder of its own, on a free port and a unix socket."""

import contextlib
import glob
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import wait_for

PASSWORD = "CANARY-db-a81Kf0zQ"
INSTALLED = Path(sys.prefix, "databases")  # by .ci/run: MySQL, and node-postgres
_PATH = ":".join([os.environ["PATH"], "/usr/sbin", *glob.glob("/usr/lib/postgresql/*/bin")])
# The servers refuse to run as root.
_ACCOUNT = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}


class Server:
    """Its certificate is for localhost, and is signed by `authority`."""

    def __init__(self, stack):
        self._stack = stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="db.")))
        self.folder.chmod(0o755)
        if _ACCOUNT:
            shutil.chown(self.folder, _ACCOUNT["user"], _ACCOUNT["group"])
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
            self.port, self.other_port = one.getsockname()[1], other.getsockname()[1]
        self.authority = self.folder / "ca.crt"
        new = "openssl req -x509 -newkey rsa:2048 -nodes -days 2"
        self.shell(
            f"{new} -subj /CN=authority -keyout ca.key -out ca.crt; {new} -subj /CN=localhost -CA ca.crt -CAkey ca.key"
            " -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE -keyout tls.key -out tls.crt"
        )

    def _options(self):
        return {"cwd": self.folder, "env": {"PATH": _PATH, "HOME": str(self.folder)}, **_ACCOUNT}

    def shell(self, script, check=True):
        done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, **self._options())
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done

    def start(self, command, ping):
        running = subprocess.Popen(["sh", "-c", f"exec {command} >log 2>&1"], **self._options())
        self._stack.callback(running.wait)
        self._stack.callback(running.terminate)
        wait_for(lambda: running.poll() is not None or self.shell(ping, check=False).returncode == 0, 60)
        assert running.poll() is None, (self.folder / "log").read_text()


@contextlib.contextmanager
def postgres():
    """`app` logs in by SCRAM and `old` by md5. `query` needs no password."""
    with contextlib.ExitStack() as stack:
        server = Server(stack)
        rules = r"local all admin trust\nlocal all all md5\nhost all all 127.0.0.1/32 md5\n"
        server.shell(f"initdb -N -U admin -E UTF8 data; printf '{rules}' > data/pg_hba.conf")
        psql = f"psql -h $PWD -p {server.port} -U admin -qAt"
        server.start(
            f"postgres -D data -F -k $PWD -h 127.0.0.1 -p {server.port} -c log_statement=ddl"
            " -c ssl=on -c ssl_cert_file=$PWD/tls.crt -c ssl_key_file=$PWD/tls.key",
            f"{psql} postgres -c 'create database shop'",
        )
        server.query = lambda text: server.shell(f'{psql} shop -c "{text}"').stdout.strip()
        server.query(
            f"create user app superuser password '{PASSWORD}'; set password_encryption = md5;"
            f"create user old superuser password '{PASSWORD}'; create table users as select 42 as id"
        )
        yield server


@contextlib.contextmanager
def mysql(program):
    """`program` is mariadbd, where `app` logs in the native way, or mysqld, where it uses caching_sha2."""
    with contextlib.ExitStack() as stack:
        server = Server(stack)
        common = "--no-defaults --datadir=$PWD/data --innodb-buffer-pool-size=16M"
        if program == "mariadbd":
            server.shell(f"mariadb-install-db {common} --auth-root-authentication-method=normal --skip-test-db")
        else:
            program = INSTALLED / "mysql/bin/mysqld"
            server.shell(f"{program} {common} --initialize-insecure")
        client = "mariadb --no-defaults -S $PWD/db.sock -u root -N"
        server.start(
            f"{program} {common} --socket=$PWD/db.sock --bind-address=127.0.0.1 --port={server.port} --loose-mysqlx=0"
            " --ssl-cert=$PWD/tls.crt --ssl-key=$PWD/tls.key --max-allowed-packet=100M --local-infile=1",
            f"{client} -e 'create database shop'",
        )
        server.query = lambda text: server.shell(f'{client} shop -e "{text}"').stdout.strip()
        server.query(f"create user app identified by '{PASSWORD}'; grant all on *.* to app")
        server.query("create table users as select 42 as id")
        yield server


@contextlib.contextmanager
def redis(options=""):
    """It speaks TLS on its other port."""
    with contextlib.ExitStack() as stack:
        server = Server(stack)
        client = f"REDISCLI_AUTH={PASSWORD} redis-cli -s db.sock"
        server.start(
            f"redis-server --bind 127.0.0.1 --port {server.port} --unixsocket $PWD/db.sock --unixsocketperm 777"
            f" --requirepass {PASSWORD} --tls-port {server.other_port} --tls-cert-file tls.crt --tls-key-file tls.key"
            f" --tls-auth-clients no --save '' {options}",
            f"{client} set kept 42",
        )
        server.query = lambda text: server.shell(f"{client} {text}").stdout.strip()
        yield server
