import subprocess

import pytest


@pytest.fixture(autouse=True)
def _unlock_folders(tmp_path):
    """Only root could clear away the read-only folders that these tests leave."""
    yield
    subprocess.run(["chmod", "-R", "u+rwX", tmp_path], check=True)
