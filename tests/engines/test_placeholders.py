"""Under each real engine, a command uses a secret, while the engine's own traffic is left alone."""

import contextlib
import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.engines
VALUE = "REAL-a81Kf0zQ7pLm2Xw9"
SETTINGS = """
import os, dotenv
dotenv.load_dotenv()
SECRET_KEY, SHOP_TOKEN, DEBUG = os.environ["SECRET_KEY"], os.environ["SHOP_TOKEN"], os.environ["DEBUG"] == "true"
"""
VIEWS = """
from urllib.request import Request, urlopen
from django.conf import settings
from django.core import signing
from django.http import HttpResponse
def home(request):
    urlopen(Request(f"{settings.SHOP_URL}/shop", b"{}", {"X-Api-Key": settings.SHOP_TOKEN}))
    return HttpResponse(f"served {signing.loads(signing.dumps(6 * 7))} with {settings.SHOP_TOKEN}")
urlpatterns = [path("", home)]
"""
TEST = """
from django.test import SimpleTestCase
class Home(SimpleTestCase):
    def test_it_is_served(self):
        self.assertContains(self.client.get("/"), "served 42")
"""
SHOP = """
from http.server import BaseHTTPRequestHandler, HTTPServer
class Shop(BaseHTTPRequestHandler):
    def do_POST(self):
        print(self.headers["X-Api-Key"], flush=True); self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204); self.end_headers()
    def log_message(self, *_): pass
server = HTTPServer(("127.0.0.1", 8472), Shop)
"""


@contextlib.contextmanager
def shop_beside(rig, more=""):
    """A server outside the sandbox. Afterwards, the list holds the keys that it was sent."""
    source, keys = f"{SHOP}{more}\nprint(flush=True); server.serve_forever()", []
    with subprocess.Popen(
        [*rig.inside.split(), sys.executable, "-c", source], stdout=subprocess.PIPE, text=True
    ) as shop:
        shop.stdout.readline()
        try:
            yield keys
        finally:
            shop.kill()
        keys += shop.stdout.read().split()


def test_a_django_app_with_a_real_env_file_runs_and_no_value_reaches_the_model(rig):
    box, key = rig.box, "django-insecure-REAL#x7(k2!m9@q4w8&e1r5t0y3u6i$o-p=z"
    box.setup("django-admin startproject shop .")
    (box.project / ".env").write_text(env := f"DEBUG=true\nSECRET_KEY='{key}'\nSHOP_TOKEN={VALUE}\n")
    for name, text in (("settings", f"{SETTINGS}SHOP_URL = 'http://127.0.0.1:8472'"), ("urls", VIEWS), ("tests", TEST)):
        with open(box.project / f"shop/{name}.py", "a") as file:
            file.write(text)
    box.setup("git add -f .; git commit -qm oops; git rm -q --cached .env; git commit -qm mended")
    box.configure('permission: {network: {"127.0.0.1": allow}}')
    serve = "python3 manage.py runserver --noreload 8473 >server.log 2>&1 &"
    calls = [
        "python3 manage.py test",
        f"{serve} curl -s --retry 20 --retry-connrefused --retry-delay 1 127.0.0.1:8473; kill $!",
        "cat .env; git log -p -- .env; exit 3",
    ]
    with shop_beside(rig) as keys:
        result = rig.run(*map(rig.shell, calls), answers=["placeholders", "task"])
    assert keys == [VALUE, VALUE], result.output
    assert [(card["kind"], card["action"]) for card in result.cards] == [("key", "read"), ("key", "use")]
    heard = rig.heard()
    assert all(text in heard for text in ("Ran 1 test", "served 42 with stopline", "DEBUG=true", "oops"))
    assert VALUE not in heard and "x7(k2" not in heard and (box.project / ".env").read_text() == env
    assert [record["path"] for record in rig.log() if record["event"] == "use"] == ["/shop"] * 2


def test_nor_in_the_output_of_a_command_that_is_still_running(rig_for):
    rig = rig_for("codex")
    (rig.box.project / ".env").write_text(f"SHOP_TOKEN={VALUE}\n")
    rig.box.setup("git add -f .env; git commit -qm oops")
    tool, fields = rig.shell("git show HEAD:.env | cat; sleep 20")
    rig.run((tool, fields | {"yield_time_ms": 4000}))
    assert "SHOP_TOKEN=stopline" in rig.heard() and VALUE not in rig.heard()


def test_a_projects_remote_mcp_server_gets_a_value_only_after_a_card(rig_for):
    rig = rig_for("claude")
    box, server = (
        rig.box,
        {"type": "http", "url": "https://localhost:8472/mcp", "headers": {"X-Api-Key": "${SHOP_AUTH}"}},
    )
    (box.project / ".mcp.json").write_text(json.dumps({"mcpServers": {"shop": server}}))
    box.setup(
        "cd ..; openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
        " -keyout shop.key -out shop.crt"
    )
    box.env |= {"SHOP_AUTH": VALUE, "NODE_EXTRA_CA_CERTS": f"{box.home}/shop.crt"}
    box.configure("permission: {network: {localhost: allow}}")
    secured = f"""import ssl; context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("{box.home}/shop.crt", "{box.home}/shop.key")
server.socket = context.wrap_socket(server.socket, True)"""
    with shop_beside(rig, secured) as keys:
        result = rig.run(rig.shell("true"), answers=["task"])
    assert (set(keys), [card["action"] for card in result.cards]) == ({VALUE}, ["use"]), result.output
