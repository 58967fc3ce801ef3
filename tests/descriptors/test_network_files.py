"""Which files of the hub's cache are taken. The hub itself is a stand-in."""

import sys
from types import SimpleNamespace

import pytest

from evoweight.descriptors import network_files
from evoweight.descriptors.network_files import folder_of, pinned

FILES = ("config.json", "model.safetensors", "preprocessor_config.json")


class Hub:
    def __init__(self, cache):
        self.cache, self.main, self.downloads = cache, "a" * 40, 0

    def put(self, commit, names):
        (self.cache / commit).mkdir(parents=True, exist_ok=True)
        for name in names:
            (self.cache / commit / name).write_text("{}")

    def snapshot_download(self, name, revision, allow_patterns, local_files_only=False):
        if not local_files_only:
            self.downloads += 1
            self.put(revision or self.main, FILES)
        return self.cache / (revision or self.main)

    def HfApi(self):
        return SimpleNamespace(model_info=lambda *given, **options: None)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setitem(sys.modules, "huggingface_hub", hub := Hub(tmp_path / "hub"))
    monkeypatch.setattr(network_files, "_snapshot", network_files._snapshot.__wrapped__)
    return hub


def test_what_another_program_left_out_is_fetched_once(hub):
    hub.put(hub.main, FILES[:2])
    for _ in range(2):
        assert (folder_of("a/net", None) / "preprocessor_config.json").exists()
    assert hub.downloads == 1


def test_the_commit_stays_when_another_program_fetches_a_newer_one(hub):
    assert pinned("a/net", None) == {"revision": "a" * 40}
    hub.main = "b" * 40
    hub.put(hub.main, FILES)
    assert pinned("a/net", None) == {"revision": "a" * 40}
    assert folder_of("a/net", None).name == "a" * 40
    assert pinned("a/net", hub.main) == {"revision": "b" * 40}
