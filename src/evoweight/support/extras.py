"""Libraries that are installed only on request."""

from collections.abc import Iterator
from contextlib import contextmanager

from evoweight.support.errors import InputError


@contextmanager
def from_extra(extra: str, purpose: str) -> Iterator[None]:
    """Import within this, so that a missing library is named with the way to get it."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{purpose} needs {error.name}. In evoweight's folder, run: pip install '.[{extra}]'"
        ) from None
