import os
import shutil
import socket
import subprocess

from stopline.classify.database_servers import by_listener


def test_a_listener_is_a_database_only_if_that_server_holds_it(tmp_path, monkeypatch):
    """A server whose descriptors can't be listed must not claim every port of the same user."""
    program = shutil.copy(shutil.which("cat"), tmp_path / "redis-server")
    with socket.create_server(("127.0.0.1", 0)) as its, socket.create_server(("127.0.0.1", 0)) as other:

        def protocol(listener):
            return by_listener(os.fstat(listener.fileno()).st_ino, listener.getsockname()[1])

        def closed(path, listdir=os.listdir):
            if path.endswith("/fd"):
                raise PermissionError
            return listdir(path)

        with subprocess.Popen([program], stdin=subprocess.PIPE, pass_fds=[its.fileno()]):
            assert (protocol(its), protocol(other)) == ("redis", "")
            with monkeypatch.context() as patch:
                patch.setattr("os.listdir", closed)
                assert protocol(other) == ""
