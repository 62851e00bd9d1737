"""The engines' login servers, as one HTTPS proxy that answers for every host. It passes nothing on, but to the model.

    login_servers.py FOLDER PORT MODEL_URL

It appends each request to FOLDER/logins.jsonl. The first token that it issues has expired, so that it is refreshed.
"""

import base64
import json
import ssl
import subprocess
import sys
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER, PORT, MODEL_URL = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
HOSTS = (
    "*.anthropic.com *.claude.com claude.ai *.openai.com chatgpt.com *.googleapis.com github.com *.githubcopilot.com"
)
SCOPES = "user:profile user:inference user:sessions:claude_code"
ACCOUNT = {"uuid": "1", "email": "dev@example.invalid", "email_address": "dev@example.invalid"}


def token(word, seconds):
    claims = {
        "exp": int(time.time()) + seconds,
        "email": ACCOUNT["email"],
        "https://api.openai.com/auth": {"chatgpt_plan_type": "plus", "chatgpt_account_id": "1"},
    }
    parts = [base64.urlsafe_b64encode(json.dumps(each).encode()).decode() for each in ({"alg": "none"}, claims)]
    return ".".join([*parts, word]).replace("=", "")


def reply(path, body):
    if path.endswith("token"):
        word, seconds = ("LOGIN-second", 36000) if "refresh_token" in body else ("LOGIN-first", 1)
        tokens = dict.fromkeys(("access_token", "id_token"), token(word, seconds))
        return {**tokens, "refresh_token": "LOGIN-again", "expires_in": seconds, "scope": SCOPES, "account": ACCOUNT}
    if path == "/tokeninfo":
        return {"scope": SCOPES, "expires_in": 36000}
    if path.endswith("/device/code"):
        return {
            "verification_uri": "https://github.com/login/device",
            "user_code": "A-B",
            "device_code": "1",
            "interval": 1,
        }
    if path.endswith("/oauth/profile"):
        return {"account": ACCOUNT, "organization": {"uuid": "2", "organization_type": "claude_max"}}
    if path.endswith(":loadCodeAssist"):
        return {"currentTier": {"id": "standard-tier"}, "cloudaicompanionProject": "project"}
    return {}


class Host(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        self.close_connection = True
        Host(tls.wrap_socket(self.connection, server_side=True), self.client_address, self.server)

    def do_GET(self):
        body, path = self.rfile.read(int(self.headers["Content-Length"] or 0)), self.path.partition("?")[0]
        text = body.decode(errors="replace")
        noted = {"url": self.headers["Host"] + path, "login": self.headers["Authorization"], "body": text[:2000]}
        with (FOLDER / "logins.jsonl").open("a") as log:
            log.write(json.dumps(noted) + "\n")
        if is_for_the_model := path.endswith(("/v1/messages", "/responses", ":streamGenerateContent")):
            with urllib.request.urlopen(MODEL_URL + path, body) as answer:
                content = answer.read()
            if "cloudcode" in self.headers["Host"]:
                content = b'data: {"response": ' + content.removeprefix(b"data: ").strip() + b"}\n\n"
        else:
            content = json.dumps(reply(path, text)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_for_the_model else "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


NEW = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
NAMES = ",".join(f"DNS:{host}" for host in HOSTS.split())
MAKING = f"""{NEW} -subj /CN=authority -addext keyUsage=keyCertSign -keyout authority.key -out authority.pem
{NEW} -subj /CN=logins -CA authority.pem -CAkey authority.key -addext basicConstraints=CA:FALSE \
    -addext 'subjectAltName={NAMES}' -keyout logins.key -out logins.pem"""
subprocess.run(["sh", "-ec", MAKING], cwd=FOLDER, check=True, capture_output=True)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain(FOLDER / "logins.pem", FOLDER / "logins.key")
server = ThreadingHTTPServer(("127.0.0.1", PORT), Host)
print("listening", flush=True)
server.serve_forever()
