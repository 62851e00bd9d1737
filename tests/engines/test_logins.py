"""Each real engine logs in to its subscription, refreshes its token and logs out, against mocks."""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest
from desktop_keyring import keyring_for
from engine_rig import HEADLESS, KEY, URL, VARIABLES

pytestmark = pytest.mark.engines

PROXY_PORT = 8472
# The person logs in at once, and the page sends them back to the engine.
BROWSER = """#!/usr/bin/env python3
import os, sys, urllib.parse, urllib.request
print(sys.argv[1], file=open(os.path.expanduser("~/opened"), "a"), flush=True)
asked = dict(urllib.parse.parse_qsl(urllib.parse.urlsplit(sys.argv[1]).query))
if "redirect_uri" in asked and not os.fork():
    urllib.request.urlopen(f"{asked['redirect_uri']}?code=1&state={asked['state']}", timeout=30)
"""


@pytest.fixture
def logged_out(box, rig_for):
    servers = []

    def make(name):
        rig = rig_for(name)
        for variable in VARIABLES[name].keys() - {"METADATA_SERVER_DETECTION"}:
            del box.env[variable]
        script = Path(__file__).parents[1] / "support/login_servers.py"
        words = [*shlex.split(rig.inside), sys.executable, script, box.root, str(PROXY_PORT), URL]
        servers.append(subprocess.Popen(words, stdout=subprocess.PIPE, env=box.env))
        assert servers[-1].stdout.readline()
        box.env |= dict.fromkeys(("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"), str(box.root / "authority.pem"))
        box.env |= {
            "HTTPS_PROXY": f"http://127.0.0.1:{PROXY_PORT}",
            "NO_PROXY": "127.0.0.1,localhost",
            "DISPLAY": ":99",
        }
        (box.home / "bin/xdg-open").write_text(BROWSER)
        (box.home / "bin/xdg-open").chmod(0o755)
        return rig

    yield make
    for server in servers:
        server.kill()
        server.communicate()


def quietly(rig, command, typed=""):
    result = rig.box.host(f"printf '{typed}' | timeout 60 {rig.inside} $RUN -- {command}")
    assert (result.status, result.cards) == (0, []), result.output
    return result.output


def logins_seen(rig):
    """Those that the model's server was given."""
    noted = map(json.loads, (rig.box.root / "logins.jsonl").read_text().splitlines())
    sent = [each["login"] for each in noted if each["url"].endswith(("/messages", "/responses", "GenerateContent"))]
    return str(sent + [each["headers"] for each in rig.requests()])


def opened(rig):
    return [line.partition("?")[0] for line in (rig.box.home / "opened").read_text().splitlines()]


def test_claude(logged_out):
    rig = logged_out("claude")
    quietly(rig, "claude auth login")
    assert opened(rig) == ["https://claude.com/cai/oauth/authorize"]
    assert "FINISHED" in quietly(rig, HEADLESS["claude"]) and "LOGIN-second" in logins_seen(rig)
    assert "LOGIN-second" in (stored := rig.box.home / ".claude/.credentials.json").read_text()
    quietly(rig, "claude auth logout")
    assert not stored.exists() or "LOGIN" not in stored.read_text()


def test_codex_with_the_keyring(logged_out):
    rig = logged_out("codex")
    settings = rig.box.home / ".codex/config.toml"
    text = settings.read_text().replace('env_key = "SCRIPTED_KEY"', "requires_openai_auth = true")
    settings.write_text(f'cli_auth_credentials_store = "auto"\n{text}')

    def stored():
        return rig.box.host(f"{rig.inside} secret-tool lookup service 'Codex Auth'").stdout

    with keyring_for(rig.box, rig.inside):
        quietly(rig, "codex login")
        assert opened(rig) == ["https://auth.openai.com/oauth/authorize"] and "LOGIN-first" in stored()
        assert "FINISHED" in quietly(rig, HEADLESS["codex"]) and "LOGIN-second" in logins_seen(rig)
        assert "LOGIN-second" in stored() and not (rig.box.home / ".codex/auth.json").exists()
        quietly(rig, "codex logout")
        assert not stored()


def test_gemini(logged_out):
    rig = logged_out("gemini")
    (rig.box.home / ".gemini/settings.json").write_text('{"security": {"auth": {"selectedType": "oauth-personal"}}}')
    assert "FINISHED" in quietly(rig, HEADLESS["gemini"], typed="y\\n")
    assert opened(rig) == ["https://accounts.google.com/o/oauth2/v2/auth"] and "LOGIN-second" in logins_seen(rig)
    stored = rig.box.home / ".gemini/oauth_creds.json"
    assert "LOGIN-second" in stored.read_text()
    rig.open_screen()  # It logs out only there.
    rig.see("Type your message")
    for keys in ("/auth signout", "Enter"):
        time.sleep(2)  # It takes faster keys for a paste.
        rig.press(keys)
    rig.see("signed out")
    assert not stored.exists() and "card" not in [each["event"] for each in rig.log()]


def test_gemini_finds_its_key_in_the_keyring(rig_for):
    rig = rig_for("gemini")
    del rig.box.env["GEMINI_API_KEY"]
    saved = json.dumps({"serverName": "default-api-key", "token": {"accessToken": KEY, "tokenType": "ApiKey"}})
    entry = "service gemini-cli-api-key account default-api-key xdg:schema org.freedesktop.Secret.Generic"
    with keyring_for(rig.box, rig.inside):
        rig.box.setup(f"printf %s '{saved}' | {rig.inside} secret-tool store --label key {entry}")
        assert "FINISHED" in quietly(rig, HEADLESS["gemini"]) and KEY in str(rig.requests()[-1]["headers"])


def test_opencode_with_chatgpt(logged_out):
    rig = logged_out("opencode")
    click = f"grep --line-buffered -o 'https://auth[^ ]*' | xargs -n1 {rig.inside} xdg-open"  # It only prints the page.
    quietly(rig, f"opencode auth login --provider openai --method 'ChatGPT Pro/Plus (browser)' | {click}")
    assert "LOGIN-first" in (stored := rig.box.home / ".local/share/opencode/auth.json").read_text()
    quietly(rig, "opencode run -m openai/gpt-5.4 go")
    assert "LOGIN-second" in logins_seen(rig) and "LOGIN-second" in stored.read_text()


def test_opencode_with_copilot(logged_out):
    rig = logged_out("opencode")
    quietly(rig, "opencode auth login --provider github-copilot", typed="\\r")
    assert "LOGIN-first" in (stored := rig.box.home / ".local/share/opencode/auth.json").read_text()
    quietly(rig, "opencode auth logout github-copilot")
    assert "LOGIN" not in stored.read_text()
