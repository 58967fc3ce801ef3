"""Moves users' files out of the way of ours, and says where they went."""

import os
import shutil
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from evoweight.support.errors import InputError, some

FOLDER = "set-aside"
NOT_OURS = "that were edited, or that evoweight has no record of writing"


class SetAside:
    """The files of one run go to one new folder under `root`, where they keep their paths."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder: Path | None = None

    def move(self, files: Iterable[Path], which: str = NOT_OURS) -> None:
        moved = list(dict.fromkeys(files))
        if moved and (not self._folder or any(os.path.lexists(self._place(file)) for file in moved)):
            self._folder = self._new_folder()
        for file in moved:
            try:
                self._place(file).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(file, self._place(file))
            except OSError as error:
                raise InputError(f"{file}: cannot be moved to {self._folder} ({error.strerror})") from None
        if moved and self._folder:
            names = some([os.path.relpath(file, self._root) for file in moved])
            where = self._folder.absolute()
            print(f"Moved {len(moved)} file(s) {which}, to {where}: {names}", file=sys.stderr, flush=True)

    def _place(self, file: Path) -> Path:
        assert self._folder
        return self._folder / file.relative_to(self._root if file.is_relative_to(self._root) else file.anchor)

    def _new_folder(self) -> Path:
        now = time.strftime("%Y-%m-%d_%H-%M-%S")
        for number in count(1):
            folder = self._root / FOLDER / (now if number == 1 else f"{now}_{number}")
            try:
                folder.parent.mkdir(exist_ok=True)
                with suppress(FileExistsError):
                    folder.mkdir()
                    break
            except OSError as error:
                raise InputError(f"{folder.parent}: cannot be written ({error.strerror})") from None
        return folder
