"""The `config.yaml` of a results folder. It changes only when a run starts, and keeps its comments."""

import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Any, TypeGuard

import yaml

from evoweight.support.set_aside import SetAside
from evoweight.support.storage import replacing

Json = dict[Any, Any]
Edit = tuple[int, int, str]
"""Where a stretch of the text starts and ends, and what takes its place."""


class ConfigFile:
    def __init__(self, path: Path, config: Json) -> None:
        """`config` is what the file is to say."""
        self._path, self._is_saved = path, False
        self._before = path.read_bytes() if path.exists() else None
        edited = None if self._before is None else with_values(self._before, config)
        self._keeps_text = self._before is None or edited is not None
        self.content = edited or _block(config).encode()

    def save(self) -> None:
        """If the user has edited the file since it was read, the edit stays."""
        if not self._is_saved and self._before == self._present() != self.content:
            if not self._keeps_text:
                SetAside(self._path.parent).move([self._path], "whose comments and layout could not be kept")
            self._write(self.content)
            self._is_saved = True

    def restore(self) -> None:
        if self._is_saved and self._present() == self.content:
            self._path.unlink() if self._before is None else self._write(self._before)

    def _present(self) -> bytes | None:
        return self._path.read_bytes() if self._path.exists() else None

    def _write(self, content: bytes) -> None:
        with replacing(self._path) as scratch:
            scratch.write_bytes(content)
            if self._path.exists():
                shutil.copymode(self._path, scratch)


def with_values(content: bytes, config: Json) -> bytes | None:
    """The YAML text, changed only where its values differ from `config`.

    None if that cannot be done, as when a changed value is shared through an anchor.
    """
    if (before := yaml.safe_load(content)) == config:
        return content
    with suppress(yaml.YAMLError, UnicodeError):
        text = content.decode()
        root, newline = yaml.compose(text), "\r\n" if "\r\n" in text else "\n"
        assert root
        if _is_block(root):
            edits = list(_edits(text, root, before, config))
        else:
            edits = [_replaced(text, root.start_mark.index, root, config, "")]
        # They come in the order of the text.
        for start, end, new in reversed(edits):
            text = text[:start] + new.replace("\n", newline) + text[end:]
        if yaml.safe_load(text) == config:
            return text.encode()
    return None


def _edits(text: str, section: yaml.MappingNode, before: Json, after: Json) -> Iterator[Edit]:
    indent = " " * section.value[0][0].start_mark.column
    for key_node, node in section.value:
        start, end = key_node.start_mark.index, _end(node)
        key = yaml.safe_load(text[start : key_node.end_mark.index]) if key_node.value != "<<" else None
        if key not in before or (key in after and before[key] == after[key]):
            continue
        if key not in after:
            comments = f"\n{indent}".join(_comments(text[start:end]))
            if not comments and not text[end : _line_end(text, end)].strip():
                start = len(text[:start].rstrip(" ").removesuffix("\n").removesuffix("\r"))
            yield start, end, comments
        elif _is_block(node) and isinstance(after[key], dict) and after[key]:
            yield from _edits(text, node, before[key], after[key])
        elif node.start_mark.line == key_node.start_mark.line and node.start_mark.index < end:
            yield _replaced(text, node.start_mark.index, node, after[key], indent)
        else:
            start, end, new = _replaced(text, key_node.end_mark.index, node, after[key], indent)
            yield start, end, f": {new}"
    if added := {key: value for key, value in after.items() if key not in before}:
        end = _line_end(text, _end(section))
        yield end, end, "".join(f"\n{indent}{line}" for line in _block(added).splitlines())


def _replaced(text: str, start: int, node: yaml.Node, value: Any, indent: str) -> Edit:
    """Comments within the old value follow the new one."""
    in_list = yaml.safe_dump([value], allow_unicode=True, sort_keys=False, default_flow_style=True, width=inf)
    comments = f"\n{indent}".join(_comments(text[start : _end(node)]))
    return start, _end(node), f"{in_list.strip()[1:-1]}  {comments}".rstrip()


def _block(config: Json) -> str:
    return yaml.safe_dump(config, allow_unicode=True, sort_keys=False)


def _comments(text: str) -> list[str]:
    return re.findall(r"(?<=\s)#[^\r\n]*", text)


def _is_block(node: yaml.Node) -> TypeGuard[yaml.MappingNode]:
    return isinstance(node, yaml.MappingNode) and not node.flow_style


def _end(node: yaml.Node) -> int:
    """The parser counts the comments after a block as a part of it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return node.end_mark.index


def _line_end(text: str, start: int) -> int:
    return start + len(re.split(r"[\r\n]", text[start:], maxsplit=1)[0])
