"""A file's bytes, unpacked if its name says that they are packed, and their text."""

import logging
import lzma
import zipfile
import zlib
from pathlib import Path

from evoweight.support.errors import InputError, Notice

PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
MOST_BYTES = 500_000_000

logging.getLogger("bs4").setLevel(logging.ERROR)


def read_bytes(path: Path) -> bytes:
    try:
        if path.suffix.lower() in PACKED_SUFFIXES:
            from pandas.io.common import get_handle  # Slow to import.

            with get_handle(path, "rb", compression="infer", is_text=False) as opened:
                parts = iter(lambda: opened.handle.read(MOST_BYTES // 50), b"")
                size = sum(len(part) for _, part in zip(range(51), parts, strict=False))
            if size <= MOST_BYTES:
                with get_handle(path, "rb", compression="infer", is_text=False) as opened:
                    return opened.handle.read()
        elif path.stat().st_size <= MOST_BYTES:
            return path.read_bytes()
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: cannot be read ({getattr(error, 'strerror', None) or error})") from None
    raise InputError(
        f"{path}: it holds over {MOST_BYTES // 10**6} MB of text. Save it as an array, in a .npz file."
    )


def text_of(path: Path, content: bytes | None = None) -> tuple[str, tuple[Notice, ...]]:
    """The decoded text, and a warning if its encoding is in doubt."""
    from bs4.dammit import UnicodeDammit  # Slow to import.

    decoded = UnicodeDammit(
        read_bytes(path) if content is None else content, user_encodings=["utf-8", "cp1252"]
    )
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf"
    if "\0" in text:
        raise InputError(
            f"{path}: neither text (it holds a NUL byte) nor an xlsx workbook. Save it as CSV in UTF-8, or "
            "as xlsx."
        )
    warning = Notice(
        f"it is not UTF-8, and is read as {encoding}. If names look wrong, save it as UTF-8.", file=path.name
    )
    return text, () if encoding.startswith("utf") else (warning,)
