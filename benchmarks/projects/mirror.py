"""A registry on loopback for Cargo, Go and Maven, which serves the libraries that Debian has installed.

So those tools download, check and unpack packages as they do every day. Debian has one version of each library, and Go
and Maven get that whichever they ask for.
"""

import contextlib
import functools
import hashlib
import io
import json
import re
import tarfile
import threading
import tomllib
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CRATES, MODULES, ARTIFACTS = (Path("/usr/share", name) for name in ("cargo/registry", "gocode/src", "maven-repo"))


@functools.cache
def crate(name):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz", compresslevel=1, dereference=True) as tar:
        tar.add(CRATES / name, name)
    return archive.getvalue()


def crate_index(name):
    for folder in CRATES.glob(f"{name}-[0-9]*"):
        manifest = tomllib.loads((folder / "Cargo.toml").read_text())
        dependencies = [
            {
                "name": alias,
                "package": wanted.get("package"),
                "req": wanted["version"],
                "features": wanted.get("features", []),
                "optional": wanted.get("optional", False),
                "default_features": wanted.get("default-features", True),
                "target": target,
                "kind": kind,
            }
            for target, tables in {None: manifest, **manifest.get("target", {})}.items()
            for kind, table in (("normal", "dependencies"), ("build", "build-dependencies"))
            for alias, wanted in tables.get(table, {}).items()
        ]
        yield {
            "name": name,
            "vers": manifest["package"]["version"],
            "deps": dependencies,
            "features": manifest.get("features", {}),
            "cksum": hashlib.sha256(crate(folder.name)).hexdigest(),
        }


def cargo(path, address):
    if path == "config.json":
        return json.dumps({"dl": f"{address}/cargo/crates/{{crate}}-{{version}}"}).encode()
    folder, _, name = path.rpartition("/")
    return crate(name) if folder == "crates" else "\n".join(map(json.dumps, crate_index(name))).encode()


def go(path, _):
    module, _, file = path.partition("/@v/")
    version, _, ending = file.rpartition(".")
    if ending == "info":
        return json.dumps({"Version": version}).encode()
    if ending == "mod":
        with contextlib.suppress(FileNotFoundError):
            return (MODULES / module / "go.mod").read_bytes()
        return f"module {module}\n".encode()
    if ending != "zip":
        return b""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", strict_timestamps=False) as files:
        for source in sorted((MODULES / module).rglob("*")):
            if source.is_file() and (source.name != "go.mod" or source.parent == MODULES / module):
                files.write(source, f"{module}@{version}/{source.relative_to(MODULES / module)}")
    return archive.getvalue()


def maven(path, address):
    if path.endswith(".sha1"):
        return hashlib.sha1(maven(path.removesuffix(".sha1"), address)).hexdigest().encode()
    file = ARTIFACTS / path
    others = sorted(file.parent.parent.glob(f"*/*{file.suffix}"))
    return (file if file.exists() or not others else others[-1]).read_bytes()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_HEAD(self):
        body = b""
        if (asked := re.fullmatch(r"/(cargo|go|maven)/([^/].*)", self.path)) and ".." not in self.path:
            with contextlib.suppress(OSError):
                body = {"cargo": cargo, "go": go, "maven": maven}[asked[1]](asked[2], f"http://{self.headers['Host']}")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving():
    """Gives its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
