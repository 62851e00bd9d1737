import os
import shutil
import socket
import subprocess

from stopline.classify.database_servers import by_listener


def closed(path, listdir=os.listdir):
    if path.endswith("/fd"):
        raise PermissionError
    return listdir(path)


def test_a_listener_is_a_database_only_if_that_server_holds_it(tmp_path, monkeypatch):
    """A server whose descriptors can't be listed must not claim every port of the same user."""
    program = shutil.copy(shutil.which("cat"), tmp_path / "redis-server")
    with socket.create_server(("127.0.0.1", 0)) as its, socket.create_server(("127.0.0.1", 0)) as other:

        def protocol(listener):
            return by_listener(os.fstat(listener.fileno()).st_ino, listener.getsockname()[1])

        with subprocess.Popen([program], stdin=subprocess.PIPE, pass_fds=[its.fileno()]):
            assert (protocol(its), protocol(other)) == ("redis", "")
            with monkeypatch.context() as patch:
                patch.setattr("os.listdir", closed)
                assert protocol(other) == ""


def test_nor_does_it_claim_every_unix_socket_of_that_user(tmp_path, monkeypatch):
    program = shutil.copy(shutil.which("cat"), tmp_path / "redis-server")
    (tmp_path / "o").mkdir()
    with socket.socket(socket.AF_UNIX) as its, socket.socket(socket.AF_UNIX) as other:
        paths = [str(tmp_path / "s"), str(tmp_path / "o/s")]
        its.bind(paths[0])
        other.bind(paths[1])
        with subprocess.Popen([program], stdin=subprocess.PIPE, pass_fds=[its.fileno()]):
            assert [by_listener(0, path) for path in paths] == ["redis", ""]
            with monkeypatch.context() as patch:
                patch.setattr("os.listdir", closed)
                assert by_listener(0, paths[1]) == ""
