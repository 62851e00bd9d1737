"""Logins that a program outside keeps: git's and Docker's helpers, and gh's keyring. The session gets placeholders."""

import base64
import contextlib
import functools
import json
import os
import re
import shutil
from collections.abc import Callable, Mapping, Sequence

from ..base.programs import output_of
from ..base.secrets import has_secret, looks_random
from ..syntax.git_config import is_helper
from ..syntax.image_names import hosts_at
from .file_secrets import GH_KEYRING
from .known_secrets import KnownSecrets

TIMEOUT_SECONDS = 60  # A keyring may ask the person to unlock it.
GIT_HELPER = "git's credential helper"
_ASKED_FIELDS = r"(?m)^(protocol|host|path|username)=([^\x00-\x1f\x7f]{1,500})$"
_SCRIPT_ENDINGS = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".rb", ".pl")  # They need not be executable.
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "GIT_ASKPASS": "", "SSH_ASKPASS": ""}


class OutsideLogins:
    def __init__(
        self,
        secrets: KnownSecrets,
        settings: Sequence[tuple[str, str]],
        environment: Mapping[str, str],
        cwd: str,
        launched: float,
        warn: Callable[[str], None],
    ) -> None:
        """`settings` are the user's own `credential` settings at launch. PATH in `environment` has no workspace."""
        self._secrets, self._settings, self._environment, self._cwd = secrets, settings, environment, cwd
        self._launched, self._warn = launched, functools.cache(warn)

    def for_git(self, question: str) -> str:
        """Both are in the form of `git credential`."""
        asked = dict(re.findall(_ASKED_FIELDS, self._secrets.revealed(question)))
        if asked.get("protocol") not in ("http", "https") or not re.fullmatch(r"[\w.:\[\]-]++", asked.get("host", "")):
            return ""
        options = [word for key, value in self._in_force() for word in ("-c", f"{key}={value}")]
        alone = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "0"}
        lines = "".join(f"{name}={value}\n" for name, value in asked.items())
        given = self._output(["git", *options, "credential", "fill"], "/", lines, alone)
        found, host, answer = dict(re.findall(r"(?m)^(\w++)=(.++)$", given)), asked["host"].lower(), ""
        for field in ("username", "password") if "password" in found else ():
            value = found.get(field, "")
            if field == "password" or has_secret(value) or looks_random(value):
                value = self._secrets.add(f"the login for {host}", value, GIT_HELPER, [host]).placeholder
            answer += f"{field}={value}\n"
        return answer

    def with_keyring_tokens(self, hosts_file: str) -> str:
        """gh's hosts.yml, with a placeholder for each host whose token is in the keyring instead."""

        def completed(entry: re.Match[str]) -> str:
            heading, host, indent, rest = entry.groups()
            has_token = re.search(rf"(?m)^{indent}oauth_token:", indent + rest)
            token = "" if has_token else self._output(["gh", "auth", "token", "--hostname", host], "/").strip()
            if not token:
                return entry[0]
            secret = self._secrets.add(f"the login for {host}", token, GH_KEYRING, [host, f"*.{host}"])
            return f"{heading}{indent}oauth_token: {secret.placeholder}\n{indent}{rest}"

        return re.sub(r"(?m)^((\w[\w.-]*+):[ \t\r]*+\n)( ++)(.*+\n?(?: .*+\n?)*+)", completed, hosts_file)

    def with_registry_logins(self, settings_file: str) -> str:
        """Docker's config.json, with placeholders in place of its credential helpers."""
        from concurrent.futures import ThreadPoolExecutor

        try:
            settings = json.loads(settings_file)
            logins, store = dict(settings.get("auths") or {}), settings.pop("credsStore", "")
            helpers = dict.fromkeys(logins if store else (), store) | (settings.pop("credHelpers", None) or {})
        except (ValueError, TypeError, AttributeError):
            return settings_file  # Docker itself says what is wrong with it.
        with ThreadPoolExecutor() as pool:
            logins |= dict(zip(helpers, pool.map(self._registry_login, helpers, helpers.values()), strict=True))
        return json.dumps(settings | {"auths": logins}, indent="\t") if helpers or store else settings_file

    def _registry_login(self, address: str, helper: str) -> dict[str, str]:
        program, hosts = f"docker-credential-{helper}", hosts_at(address)
        try:
            given = json.loads("" if "/" in program else self._output([program, "get"], "/", address))
            user, value = given["Username"], given["Secret"]
        except (ValueError, TypeError, KeyError):
            return {}
        shown = value and self._secrets.add(f"the login for {hosts[0]}", value, program, hosts).placeholder
        if user == "<token>":
            return {"identitytoken": shown}
        return {"auth": base64.b64encode(f"{user}:{shown}".encode()).decode()} if shown else {}

    def _in_force(self) -> list[tuple[str, str]]:
        """git knows which included files count here. Whatever it finds that was not there at launch is left out."""
        listed = self._output(["git", "config", "-z", "--get-regexp", r"^credential\."], self._cwd)
        pairs = (entry.partition("\n")[::2] for entry in listed.split("\0"))
        return [
            (key, value)
            for key, value in pairs
            if (key, value) in self._settings and (not is_helper(key) or self._is_as_at_launch(value))
        ]

    def _is_as_at_launch(self, command: str) -> bool:
        """Whether no program that it names has changed, as the session could have done after a yes."""
        words = re.findall(r"[^\s\"'!;&|()]+", command.replace("${HOME}", "~").replace("$HOME", "~"))
        for name in (*map(os.path.expanduser, words), *(f"git-credential-{word}" for word in words[:1])):
            is_script = name.startswith("/") and name.endswith(_SCRIPT_ENDINGS)
            path = name if is_script else shutil.which(name, path=self._environment["PATH"])
            with contextlib.suppress(OSError):
                if path and max(os.stat(path).st_ctime, os.lstat(path).st_ctime) > self._launched:
                    self._warn(f"{path} has changed since the launch, so it is not run outside to fetch a login")
                    return False
        return True

    def _output(self, command: list[str], cwd: str, stdin: str = "", more: Mapping[str, str] = {}) -> str:
        environment = {**self._environment, **_NO_PROMPTS, **more}
        program = shutil.which(command[0], path=environment["PATH"])
        if not (program and self._is_as_at_launch(command[0])):
            return ""
        return os.fsdecode(
            output_of([program, *command[1:]], cwd, environment, TIMEOUT_SECONDS, os.fsencode(stdin)) or b""
        )
