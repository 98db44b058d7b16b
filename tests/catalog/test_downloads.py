import hashlib
import http.server
import threading
from dataclasses import replace
from functools import partial

import pytest

from workbench.catalog import catalogue, downloads
from workbench.errors import InputError
from workbench.workspace import Workspace

CONTENT = b"0 some text\n" * 50_000
SHA256 = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"


@pytest.fixture
def served(tmp_path):
    folder = tmp_path / "served"
    folder.mkdir()
    (folder / "data.txt").write_bytes(CONTENT)
    return folder


@pytest.fixture
def server(served, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        running.url = f"http://127.0.0.1:{running.server_port}/data.txt"
        yield running
        running.shutdown()


@pytest.fixture
def place(workspace, tmp_path):
    return Workspace(workspace.home, tmp_path / "cache")


def declare(place, url="", checksums=(SHA256,)):
    entry = f'url = "{url}"\nfile = "data.txt"\nchecksums = {list(checksums)}'
    place.catalogue.write_text(f"[files.mine]\n{entry}\n")


def test_a_download_shows_progress_and_happens_once(place, server, served):
    declare(place, server.url, ["sha256:00", f"md5:{hashlib.md5(CONTENT).hexdigest()}"])
    steps = []
    path = downloads.fetch(place, "mine", lambda *step: steps.append(step))
    assert path.read_bytes() == CONTENT
    assert 0 < steps[0][1] < len(CONTENT)
    assert steps[-1] == ("downloading data.txt", len(CONTENT), len(CONTENT))
    (served / "data.txt").unlink()
    assert downloads.fetch(place, "mine") == path


def test_a_damaged_copy_is_downloaded_again(place, server):
    declare(place, server.url)
    downloads.fetch(place, "mine").write_bytes(b"damaged")
    assert downloads.fetch(place, "mine").read_bytes() == CONTENT


def test_a_wrong_download_is_not_kept(place, server):
    declare(place, server.url, ["sha256:00"])
    with pytest.raises(InputError, match="checksum"):
        downloads.fetch(place, "mine")
    assert not [path for path in place.cache.rglob("*") if path.is_file()]


def test_a_failed_download_names_the_next_step(place, server, served):
    declare(place, server.url)
    (served / "data.txt").unlink()
    with pytest.raises(InputError, match="HTTP 404"):
        downloads.fetch(place, "mine")
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match=r"no connection.*datasets fetch mine.*WORKBENCH_MIRROR"):
        downloads.fetch(place, "mine")


@pytest.mark.parametrize("link_above", [0, 2**28])
def test_a_mirrored_file_is_found_later_without_the_mirror(place, served, monkeypatch, link_above):
    monkeypatch.setattr(downloads, "_LINK_ABOVE", link_above)
    declare(place)
    with pytest.raises(InputError, match="WORKBENCH_MIRROR"):
        downloads.fetch(place, "mine")
    mirrored = replace(place, mirror=served)
    path = downloads.fetch(mirrored, "mine")
    monkeypatch.setattr(hashlib, "file_digest", lambda *_: pytest.fail("hashed again"))
    assert downloads.fetch(mirrored, "mine") == downloads.fetch(place, "mine") == path
    assert path.read_bytes() == CONTENT


def test_a_wrong_file_in_the_mirror_is_named(place, served):
    declare(place, checksums=["sha256:00"])
    with pytest.raises(InputError, match=r"served/data\.txt does not have the checksum"):
        downloads.fetch(replace(place, mirror=served), "mine")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('file = "a"', "needs checksums"),
        ('file = "a"\nchecksum = "sha256:00"', 'Did you mean "checksums"'),
        ('file = "../a"\nchecksums = ["sha256:00"]', "slash"),
        ("file = ", "not valid TOML"),
    ],
)
def test_a_bad_entry_is_explained(place, entry, message):
    place.catalogue.write_text(f"[files.mine]\n{entry}\n")
    with pytest.raises(InputError, match=message):
        catalogue.downloads(place)


def test_an_unknown_name_gets_the_nearest(place):
    with pytest.raises(InputError, match='Did you mean "wordnet"'):
        downloads.fetch(place, "wordnte")
