"""Where a data set is, and how to read it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from evoweight.data.demo import BUILTIN
from evoweight.data.layout import Grids
from evoweight.data.media.kinds import FramesAxis, ImageSettings
from evoweight.data.public import PUBLIC
from evoweight.data.sheets import Columns
from evoweight.data.splits import SplitSettings
from evoweight.support.settings import Settings, known

TABLE_IF_SPREADSHEET = "table if spreadsheet"


class LayoutSettings(Settings):
    words: PositiveInt
    grids: Grids


class TableSettings(Settings):
    header: bool | None = None
    categorical: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()


class DataSettings(Settings):
    path: Annotated[str, Field(min_length=1)] | None = None
    builtin: str | None = None
    public: str | None = None
    mirror: str | None = None
    columns: Columns = Columns()
    labels: str | None = None
    decimal: Literal[".", ","] | None = None
    layout: LayoutSettings | None = None
    table: TableSettings = TableSettings()
    images: ImageSettings = ImageSettings()
    frames_axis: FramesAxis = None
    classes: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    label_pattern: re.Pattern[str] | None = None
    group_pattern: re.Pattern[str] | None = None
    duplicates: Literal["warn", "drop", "refuse"] = "warn"
    skip_unreadable: bool = False
    split: SplitSettings = SplitSettings()

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(source is not None for source in (self.path, self.builtin, self.public)) != 1:
            raise ValueError("give one of 'path', 'public' and 'builtin'")
        for name, options in ((self.builtin, BUILTIN), (self.public, PUBLIC)):
            known(() if name is None else (name,), options, "data set")
        return self


@dataclass(frozen=True)
class DataFile:
    """Counts or a table, with what the check found that it holds."""

    path: Path
    kind: str
    settings: DataSettings
    digest: str
    fingerprint: tuple[str, str]
