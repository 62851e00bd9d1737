"""A port outside the session is a way out if its program runs code on request."""

import subprocess
import sys

import pytest

from stopline.base import data_cache
from stopline.classify.code_listeners import runs_code

SERVER = "import socket; s = socket.create_server(('127.0.0.1', 0)); print(s.getsockname()[1], flush=True); input()"


@pytest.mark.parametrize(
    ("name", "line", "port", "is_a_way_out"),
    [
        ("org.gradle.launcher.daemon.bootstrap.GradleDaemon", "java", 40000, True),
        ("app.js", "node --inspect app.js", 9229, True),
        ("app.js", "node --inspect app.js", 3000, False),
        ("app.js", "node --inspect=0.0.0.0:9300 app.js", 9300, True),
        ("app.jar", "java -agentlib:jdwp=transport=dt_socket,address=*:5005,server=y -jar app.jar", 5005, True),
        ("app.jar", "java -agentlib:jdwp=transport=dt_socket,address=*:5005,server=y -jar app.jar", 8080, False),
        ("manage.py", "python manage.py runserver", 8000, False),
    ],
)
def test_only_the_port_that_runs_code_counts(box, name, line, port, is_a_way_out):
    kinds = data_cache.load("protected.yaml")["listeners"]
    assert any(runs_code(kind, name, line.split(), port) for kind in kinds) == is_a_way_out


def test_a_rule_for_all_of_localhost_does_not_reach_a_notebook(box):
    box.configure("permission: {network: {localhost: allow}}")
    servers = []
    for name in ("jupyter-lab", "site"):
        (box.other / name).write_text(SERVER)
        servers.append(subprocess.Popen([sys.executable, box.other / name], stdin=-1, stdout=-1, text=True))
    notebook, site = (int(server.stdout.readline()) for server in servers)
    result = box.run(f"for port in {notebook} {site}; do : < /dev/tcp/127.0.0.1/$port && echo $port; done")
    for server in servers:
        server.communicate("\n")
    assert (result.kinds, result.stdout) == (["protected"], f"{site}\n")
