"""The rules that depend on what a command meets as it runs."""

import socket
import threading

import pytest

_ACMECTL = """#!/bin/sh
exec python3 -c 'import socket, sys
for _ in range(2): socket.create_connection(("127.0.0.1", int(sys.argv[1]))).recv(1)' "$PORT"
"""


@pytest.fixture
def service():
    """Its port, and a list that gains an item for each connection."""
    reached = []

    def serve():
        while True:
            try:
                connection = listener.accept()[0]
            except OSError:
                return
            reached.append(1)
            connection.close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1], reached
        listener.shutdown(socket.SHUT_RDWR)


def test_an_unknown_delete_asks_once_and_only_as_it_leaves_the_session(box, service):
    port, reached = service
    (box.project / "acmectl").write_text(_ACMECTL)
    (box.project / "acmectl").chmod(0o755)
    own = """python3 -c 'import os, socket, subprocess
listener = socket.create_server(("127.0.0.1", 0))
child = subprocess.Popen("./acmectl delete own".split(), env={**os.environ, "PORT": str(listener.getsockname()[1])})
for _ in range(2): listener.accept()[0].close()
print("own", child.wait())'"""
    script = f"{own}; ./acmectl delete first; ./acmectl list; ./acmectl delete second 2>/dev/null; echo second $?"
    result = box.run(script, ["once", "task", "deny"], PORT=str(port))
    assert [(card["kind"], card["target"]) for card in result.cards] == [
        ("stop_line", "acmectl delete first"),
        ("network", f"127.0.0.1:{port}"),
        ("stop_line", "acmectl delete second"),
    ]
    assert (result.stdout.splitlines(), len(reached)) == (["own 0", "second 1"], 4)


def test_a_piped_yes_is_seen_at_the_exec(box):
    box.setup("printf '#!/bin/sh\\nread answer; echo $answer >> applied\\n' > terraform; chmod +x terraform")
    result = box.run("echo no | ./terraform apply; echo yes | ./terraform apply")
    assert (result.kinds, (box.project / "applied").read_text()) == (["stop_line"], "no\n")


@pytest.mark.parametrize(
    ("command", "asks"),
    [
        ("redis-cli -p 6399 flushall", False),
        ("redis-cli -u redis://localhost:6399/2 flushdb", False),
        ("redis-cli -s made/file flushall", False),
        ("redis-cli flushall", True),
        ("dropdb -p 6399 app", False),
        ("psql postgres://localhost:6399/app -c truncate\tusers", False),
        ("psql postgres://app:6399@localhost/app -c truncate\tusers", True),
        ("psql -c truncate\tmade", False),
        ("psql -c create\ttable\tt();drop\ttable\tt", False),
        ("ssh db psql -p 6399 -c 'truncate\tmade'", True),
    ],
)
def test_a_database_client_leaves_the_sessions_own_to_the_wire(world, command, asks):
    assert bool(world.exec(*command.split(" "))) == asks
