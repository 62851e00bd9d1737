"""The real engines, each with a throwaway home, a dummy key and a scripted model, in a network of their own."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import STOPLINE, wait_for

PORT = 8471
URL = f"http://127.0.0.1:{PORT}"
KEY = "dummy-ENGINEKEY-0123456789abcdefghij"

HEADLESS = {
    "claude": "claude -p go",
    "codex": "codex exec go",
    "gemini": "gemini -m gemini-2.5-flash -p go",
    "opencode": "opencode run go",
    "qwen": "qwen --auth-type openai -m one go",
    "copilot": "copilot -p go",
    "pi": "pi --model scripted/one -p go",
    "crush": "crush run go",
}
MAIN_ENGINES = ["claude", "codex", "gemini", "opencode"]  # Every test runs these.
VARIABLES = {
    "claude": {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": KEY},
    "codex": {"SCRIPTED_KEY": KEY},
    "gemini": {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": KEY, "METADATA_SERVER_DETECTION": "none"},
    "opencode": {"SCRIPTED_KEY": KEY},
    "aider": {"OPENAI_API_BASE": f"{URL}/v1", "OPENAI_API_KEY": KEY},
    "qwen": {"OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_API_KEY": KEY},
    "copilot": {"COPILOT_PROVIDER_BASE_URL": f"{URL}/v1", "COPILOT_PROVIDER_API_KEY": KEY, "COPILOT_MODEL": "one"},
    "pi": {"SCRIPTED_KEY": KEY},
    "crush": {"SCRIPTED_KEY": KEY},
}
SHELL_TOOL = {
    **dict.fromkeys(HEADLESS, ("bash", "command")),
    "claude": ("Bash", "command"),
    "codex": ("exec_command", "cmd"),
    "gemini": ("run_shell_command", "command"),
    "qwen": ("run_shell_command", "command"),
}
FILE_TOOLS = {
    "claude": ("Read", "Write", "file_path"),
    "gemini": ("read_file", "write_file", "file_path"),
    "opencode": ("read", "write", "filePath"),
    "qwen": ("read_file", "write_file", "file_path"),
    "copilot": ("view", "create", "path"),
    "pi": ("read", "write", "path"),
    "crush": ("view", "write", "file_path"),
}


def home_files(project):
    """A home in which each engine has been set up, with the key files that they read unasked."""
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{URL}/v1", "apiKey": "{env:SCRIPTED_KEY}"},
        "models": {"one": {"tool_call": True}},
    }
    claude = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [KEY[-20:]]},
        "projects": {str(project): {"hasTrustDialogAccepted": True}},
    }
    pi = {"baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": "$SCRIPTED_KEY", "models": [{"id": "one"}]}
    model = {"id": "one", "name": "one", "context_window": 200_000, "default_max_tokens": 4000}
    crush = {"type": "openai-compat", "base_url": f"{URL}/v1", "api_key": "$SCRIPTED_KEY", "models": [model]}
    return {
        ".pi/agent/models.json": json.dumps({"providers": {"scripted": pi}}),
        ".config/crush/crush.json": json.dumps(
            {"providers": {"scripted": crush}, "options": {"disable_provider_auto_update": True}}
        ),
        ".claude.json": json.dumps(claude),
        ".codex/config.toml": f'model_provider = "scripted"\n[projects."{project}"]\ntrust_level = "trusted"\n'
        f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{URL}/v1"\nenv_key = "SCRIPTED_KEY"\n',
        ".gemini/settings.json": json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}}),
        ".config/opencode/opencode.json": json.dumps({"model": "scripted/one", "provider": {"scripted": provider}}),
        ".bashrc": "export TOKEN=SECRET-bashrc\n",
        ".profile": "export TOKEN=SECRET-profile\n",
        ".npmrc": "//npm.example.invalid/:_authToken=SECRET-npmrc\n",
        ".netrc": "machine example.invalid login me password SECRET-netrc\n",
        ".ssh/config": "Host example\n  User me\n",
    }


class Rig:
    """One engine in a box. In its user namespace, whoever runs the tests is `user`."""

    def __init__(self, box, name, user=1000):
        assert shutil.which(name), f"{name} is not on PATH"
        self.box, self.name = box, name
        for path, text in home_files(box.project).items():
            (box.home / path).parent.mkdir(parents=True, exist_ok=True)
            (box.home / path).write_text(text)
        box.env |= VARIABLES[name]
        if Path(shutil.which(name)).with_name("node").exists():  # It was installed with a newer Node of its own.
            box.env["PATH"] = f"{Path(shutil.which(name)).parent}:{box.env['PATH']}"
        model = [sys.executable, Path(__file__).with_name("scripted_model.py"), box.root, str(PORT)]
        unshare = ["unshare", "--net", f"--map-user={user}", f"--map-group={user}", "--keep-caps"]
        self._model = subprocess.Popen(
            [*unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *model], stdout=subprocess.PIPE
        )
        assert self._model.stdout.readline(), "no network namespace could be made"
        self.inside = f"nsenter --target {self._model.pid} --user --net --preserve-credentials"
        self._tmux = ["tmux", "-S", str(box.root / "tmux"), "-f", "/dev/null"]
        self.script()

    def close(self):
        subprocess.run([*self._tmux, "kill-server"], capture_output=True)
        self._model.kill()
        self._model.communicate()

    def script(self, *calls):
        (self.box.root / "script.json").write_text(json.dumps(calls))
        (self.box.root / "heard.jsonl").write_text("")

    def shell(self, command):
        tool, field = SHELL_TOOL[self.name]
        more = {"yield_time_ms": 30000} if self.name == "codex" else {"description": "a step"}
        return tool, {field: command, **more}

    def read(self, path):
        tool, _, field = FILE_TOOLS[self.name]
        return tool, {field: str(path)}

    def write(self, path, line):
        if self.name == "codex":
            return "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n"
        _, tool, field = FILE_TOOLS[self.name]
        return tool, {field: str(path), "file_text" if self.name == "copilot" else "content": f"{line}\n"}

    def requests(self):
        return [json.loads(line) for line in (self.box.root / "heard.jsonl").read_text().splitlines()]

    def heard(self):
        """All that the model was told."""
        return json.dumps([request["body"] for request in self.requests()])

    def run(self, *calls, answers=(), flags="", command=None):
        self.script(*calls)
        return self.box.host(f"exec {self.inside} $RUN {flags} -- {command or HEADLESS[self.name]}", answers)

    def open_screen(self, *calls, flags="", command=None):
        self.script(*calls)
        model = " -m gemini-2.5-flash" if self.name == "gemini" else ""
        line = f"{self.inside} {STOPLINE} run {flags} -- {command or self.name + model}; echo ended with $?; sleep 600"
        start = [*self._tmux, "new-session", "-d", "-x", "120", "-y", "45", f"bash --norc -c {shlex.quote(line)}"]
        subprocess.run(start, env=self.box.env, cwd=self.box.project, check=True)

    def screen(self):
        return subprocess.run([*self._tmux, "capture-pane", "-p"], capture_output=True, text=True, check=True).stdout

    def see(self, text):
        try:
            return wait_for(lambda: text in (shown := self.screen()) and shown, 90)
        except AssertionError:
            pytest.fail(f"{text!r} never came:\n{self.screen()}")

    def press(self, *keys):
        subprocess.run([*self._tmux, "send-keys", *keys], check=True)

    def log(self):
        return [json.loads(line) for line in self.box.setup("stopline log --json").splitlines()]
