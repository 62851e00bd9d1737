"""The real `stopline web`, and Chromium to look at it."""

import contextlib
import http.client
import json
import shutil
import urllib.parse

from card_holder import started
from playwright.sync_api import expect, sync_playwright

from stopline.audit.log import Log

VIEWS = ("Inbox", "Permissions", "Changes", "Grants", "Rules", "Profiles")
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Web:
    def __init__(self, box, process):
        self.process = process
        self.link = process.stdout.readline().split()[-1]
        address = urllib.parse.urlsplit(self.link)
        self.port, self.token = address.port, address.fragment.removeprefix("token=")
        self.origin = f"http://127.0.0.1:{self.port}"
        self.state = box.home / ".local/state/stopline"
        self.door = self.state / f"web/{self.port}.html"

    def request(self, path, body=None, **headers):
        """As the page would make it, but for `headers`. Returns the response, with its `text`."""
        headers = {"Authorization": f"Bearer {self.token}", "Origin": self.origin, **headers}
        headers = {name: value for name, value in headers.items() if value is not None}
        body = json.dumps(body) if isinstance(body, dict | list) else body
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            response.text = response.read().decode()
        return response


@contextlib.contextmanager
def serving(box, *flags, **env):
    with started(box, "web", *flags, **env) as process:
        yield Web(box, process)


@contextlib.contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


def visit(page, view):
    page.get_by_role("link", name=view).click()
    expect(page.get_by_role("heading", name=view, exact=True)).to_be_visible()


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def write_log(holder, records):
    with contextlib.closing(Log(holder.info)) as log:
        for record in records:
            log.write({"event": "card", "kind": "external", "action": "read", "verdict": "allow", **record})
