"""The cells of a Parquet file, as text."""

import io
from pathlib import Path
from typing import Any

from evoweight.support.errors import InputError
from evoweight.support.extras import from_extra

MOST_CELLS = 50_000_000


def rows(path: Path, content: bytes) -> list[list[str]]:
    """The header first. An index of pandas that has no name is left out."""
    with from_extra("parquet", f"{path}: Parquet"):
        import pyarrow
        from pyarrow import parquet

    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        if (cells := file.metadata.num_rows * file.metadata.num_columns) > MOST_CELLS:
            raise InputError(f"{path}: it has {cells:,} cells, and the limit is {MOST_CELLS:,}")
        fields = [field for field in file.schema_arrow if not field.name.startswith("__index_level_")]
        for field in fields:
            if pyarrow.types.is_nested(field.type) or "binary" in str(field.type):
                raise InputError(
                    f"{path}: its column '{field.name}' holds lists or files, and not one value a cell"
                )
        table = file.read(names := [field.name for field in fields], use_threads=False)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path}: cannot be read as Parquet; is it cut short? ({error})") from None
    return [
        names,
        *map(list, zip(*(map(_cell_text, column.to_pylist()) for column in table.columns), strict=True)),
    ]


def _cell_text(value: Any) -> str:
    """Whole numbers with a gap among them are stored as floats."""
    if isinstance(value, float) and value == value:
        return str(int(value)) if value.is_integer() else repr(value)
    return "" if value is None or value != value else str(value)
