"""Changing `config.yaml` keeps all that the change does not touch."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from evoweight.workflow.config_file import ConfigFile, with_values

TEXT = """\
# For the thesis.
datasets:
    cells:   # The second batch.
        path: 'old'  # On the server.
        channels:
          - deep  # Slow.
        split: {folds: 3}
        features: [auto]

# The journal wants this.
report:
    dpi: 0300
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_changed_values_differ(newline):
    config = yaml.safe_load(TEXT)
    cells = {"path": "yes", "channels": [], "split": {"folds": 3}, "images": {"size": 64}}
    config |= {"datasets": {"cells": cells}, "version": 1}
    expected = """\
# For the thesis.
datasets:
    cells:   # The second batch.
        path: 'yes'  # On the server.
        channels: []  # Slow.
        split: {folds: 3}
        images:
          size: 64

# The journal wants this.
report:
    dpi: 0300
version: 1
"""
    assert with_values(TEXT.replace("\n", newline).encode(), config).decode() == expected.replace(
        "\n", newline
    )


KEYS = st.sampled_from(["a", "b", "no", "1", "é x"])
VALUES = st.sampled_from([None, 1, 1e-9, True, "on", "a: b", "", [], ["x", "y"], [[1], {"a": 2}]])
CONFIGS = st.dictionaries(KEYS, st.recursive(VALUES, lambda inner: st.dictionaries(KEYS, inner)), min_size=1)


@given(CONFIGS, CONFIGS)
def test_any_change_keeps_every_comment(before, after):
    before, after = json.loads(json.dumps([before, after]))  # Shared lists would be written with anchors.
    lines = yaml.safe_dump(before, allow_unicode=True).splitlines()
    text = "".join(f"{line}  # <{number}>\n" for number, line in enumerate(lines))
    changed = with_values(text.encode(), after).decode()
    assert yaml.safe_load(changed) == after
    assert all(f"# <{number}>" in changed for number in range(len(lines)))


def test_a_text_that_cannot_be_kept_is_moved_aside(tmp_path):
    (path := tmp_path / "config.yaml").write_text(text := "a: &shared {x: 1}  # Both.\nb: *shared\n")
    ConfigFile(path, config := {"a": {"x": 2}, "b": {"x": 1}}).save()
    assert yaml.safe_load(path.read_text()) == config
    assert [file.read_text() for file in tmp_path.glob("set-aside/*/*")] == [text]


def test_a_refused_run_restores_it_unless_the_user_has_edited_it(tmp_path):
    file = ConfigFile(path := tmp_path / "config.yaml", {"a": 1})
    file.save()
    file.restore()
    assert not path.exists()
    file = ConfigFile(path, {"a": 1})
    file.save()
    path.write_text("a: 2")
    file.restore()
    assert path.read_text() == "a: 2"
