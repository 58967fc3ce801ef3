"""Downloads, from a server of the test's own on the loopback address."""

import hashlib
import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from examples import write_class_folders

from evoweight.cli import main
from evoweight.data.public import PUBLIC, Source, public_path
from evoweight.support.errors import InputError


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A zip that holds a tar, as Caltech-101's does, published under that name."""
    write_class_folders(tmp_path / "content/categories", per_class=8)
    inner = shutil.make_archive(tmp_path / "inner", "gztar", tmp_path / "content")
    archive = tmp_path / "www/set.zip"
    archive.parent.mkdir()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.write(inner, "set/inner.tar.gz")
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=archive.parent)
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    checksum = "sha256:" + hashlib.sha256(archive.read_bytes()).hexdigest()
    monkeypatch.setitem(PUBLIC, "caltech101", Source(f"{url}/set.zip?download=1", checksum, "inner.tar.gz"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    yield archive, url
    server.shutdown()
    server.server_close()


def test_a_name_is_downloaded_once(served, capsys):
    assert main(["check", "caltech101"]) == 0
    served[0].unlink()
    assert main(["check", "caltech101"]) == 0
    assert capsys.readouterr().out.count("24 samples, read as images") == 2


def test_a_mirror_is_used(served, tmp_path):
    archive, url = served
    (archive.parent / "mirror").mkdir()
    archive.rename(archive.parent / "mirror/set.zip")
    assert (public_path("caltech101", tmp_path / "downloads", f"{url}/mirror/") / "brick").is_dir()


def test_a_wrong_checksum_leaves_nothing_behind(served, tmp_path):
    served[0].write_bytes(b"something else")
    with pytest.raises(InputError, match="SHA256 hash"):
        public_path("caltech101", tmp_path / "downloads", None)
    assert list((tmp_path / "downloads").iterdir()) == []


def test_a_failed_download_says_where_to_put_the_file(served, tmp_path):
    kept = served[0].rename(tmp_path / "fetched elsewhere")
    with pytest.raises(InputError, match="put it at ") as raised:
        public_path("caltech101", tmp_path / "downloads", None)
    kept.rename(str(raised.value).rpartition("put it at ")[2])
    assert (public_path("caltech101", tmp_path / "downloads", None) / "brick").is_dir()
