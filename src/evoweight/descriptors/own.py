"""A user's function as a descriptor. Its kind is `module:function`."""

import re
import reprlib
import traceback
import warnings
from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import PositiveFloat, PositiveInt, PrivateAttr, field_validator

from evoweight.data.layout import Grids
from evoweight.data.media.excerpt import name_of
from evoweight.data.media.kinds import MEDIA, FramesAxis
from evoweight.data.media.regions import mask_for
from evoweight.descriptors.descriptor import Described, Effort, Shared
from evoweight.descriptors.pixels import PixelDescriptor, only_inside
from evoweight.support.checksums import content_digest
from evoweight.support.code_digest import code_digest
from evoweight.support.errors import DataWarning, InputError

_AS_ONE_ARRAY: dict[str, Callable[[Any], np.ndarray]] = {
    "video": lambda frames: np.array(list(frames)),
    "depth": lambda depth: np.array(list(depth.frames)),
    "descriptors": lambda stored: stored[0],
}


class Own(PixelDescriptor):
    # Nothing is known of the function's speed, so it is called only once for each sample.
    sees_colour, costly, effort = True, True, Effort(1, 0.05, 4e-3, 500)
    sentence = "the function {kind}"

    max_depth: PositiveFloat | None = None
    """For depth stored in 8 bits: the millimetres that white stands for."""
    packed_bits: bool | None = None
    """Whether stored bytes are packed bits. It is needed for bytes of any length but SIFT's 128."""
    grids: ClassVar[Grids] = (1,)
    """For the reader of arrays, which then asks for no positions."""
    frames_axis: FramesAxis = None
    """Whether frames are the `first` or `last` axis of an array of depths. By default, the format decides.
    """
    medium: Literal["", *MEDIA] = ""  # type: ignore[valid-type]
    """What the function takes. By default, the files decide."""
    # Planning finds these, and the medium if it is not given. A model keeps them.
    local: bool = True
    """Filled in: whether the function returns positions."""
    width: PositiveInt | None = None
    """Filled in: the length of its vectors."""
    source: str = ""
    """Filled in: a digest of its code."""
    _first: dict[str, int] = PrivateAttr(default_factory=dict)
    """Where planning has found no width, that of the first sample which has one."""

    @field_validator("kind")
    @classmethod
    def _names_a_function(cls, kind: str) -> str:
        if not re.fullmatch(r"\w+(\.\w+)*:\w+", kind):
            raise ValueError(f"write module:function, without a folder, '-' or '.py', not '{kind}'")
        return kind

    @property
    def takes(self) -> str:  # type: ignore[override]
        return self.medium or "images"

    @property
    def medium_wanted(self) -> str:
        return self.medium

    @property
    def encoding(self) -> Mapping[str, Any]:  # type: ignore[override]
        return {"words": 200, "grids": (1, 2)} if self.local else {"encoder": "whole"}

    def extract(self, sample: Any, shared: Shared | None = None) -> Described:
        found = self._result(sample)
        local, width = _form(found)
        if local != self.local:
            wanted = "(vectors, positions)" if self.local else "one vector"
            raise InputError(f"{name_of(sample)}: {self.kind} must return {wanted} for every sample")
        if width and width != (usual := self.width or self._first.setdefault("width", width)):
            raise InputError(
                f"{name_of(sample)}: {self.kind} returned {width} values a vector, "
                f"but {usual} for another sample"
            )
        return found

    def describe(self, decoded: Any) -> Described:
        return _checked(self._function()(decoded))

    def whole_length(self, size: int) -> int:
        return self.width or size

    def found_keys(self, example: Any) -> dict[str, Any]:
        local, width = _form(self._result(example))
        return {"local": local, "width": width, "source": self._source()}

    def admit(self, allowed: Sequence[str]) -> None:
        module = self.kind.partition(":")[0]
        if module not in allowed:
            raise InputError(
                f"it needs the function {self.kind}, and importing that runs its code. If you trust it, "
                f"add --allow {module}, or in Python allow=['{module}']."
            )
        self._function()
        if self._source() != self.source:
            message = f"{module} has changed since the model was trained, so the predictions may be wrong"
            warnings.warn(message, DataWarning, stacklevel=2)

    def _function(self) -> Callable[[Any], Any]:
        try:
            return resolve_name(self.kind)
        except (Exception, SystemExit) as error:  # Importing runs the user's code.
            raise InputError(f"{self.kind} cannot be imported ({type(error).__name__}: {error})") from None

    def _source(self) -> str:
        module = self.kind.partition(":")[0]
        top = find_spec(module.partition(".")[0])
        assert top is not None
        place = Path(next(iter(top.submodule_search_locations or [str(top.origin)])))
        if place.parent.name in ("site-packages", "dist-packages"):
            # Following an installed package's imports would read all of NumPy, and change with its version.
            return content_digest(*sorted(place.rglob("*.py")) if place.is_dir() else [place])
        return code_digest(module, root=place.parent)

    def _result(self, sample: Any) -> Described:
        function, decoded = self._function(), self.decode(sample)
        given = _AS_ONE_ARRAY[self.medium](decoded) if self.medium in _AS_ONE_ARRAY else decoded
        try:
            result = function(given)
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            where = f"{frames[1].filename}, line {frames[1].lineno}" if frames[1:] else "its call"
            raise InputError(f"{name_of(sample)}: {self.kind} failed in {where}: {error!r}") from None
        try:
            found = _checked(result)
        except InputError as error:
            raise InputError(f"{name_of(sample)}: {self.kind} {error}") from None
        inside = mask_for(sample, given.shape) if self.takes == "images" else None
        return found if inside is None else only_inside(found, inside)


def _form(found: Described) -> tuple[bool, int | None]:
    """Whether it is local, and the length of its vectors if it has any."""
    if found.whole is not None:
        return False, len(found.whole)
    return True, found.vectors.shape[1] if len(found.vectors) else None


def _checked(result: Any) -> Described:
    # A pair of plain numbers is one vector.
    if not (isinstance(result, tuple) and len(result) == 2) or np.isscalar(result[0]):
        whole = _numbers(result)
        if whole.ndim != 1 or not whole.size:
            raise InputError(f"must return one vector, or (vectors, positions), not the shape {whole.shape}")
        return Described(whole=whole)
    vectors = _numbers(result[0])
    if not vectors.size:
        return Described()
    if vectors.ndim != 2:
        raise InputError(f"returned a pair, so its vectors must be rows, not of the shape {vectors.shape}")
    positions, count = _numbers(result[1]), len(vectors)
    if positions.shape not in ((count,), (count, 1), (count, 2)):
        raise InputError(f"returned {count} vectors, but positions shaped {positions.shape}")
    if not ((positions >= 0) & (positions <= 1)).all():
        raise InputError("returned positions that do not lie within 0 to 1")
    positions = positions.reshape(count, -1)
    return Described(vectors.astype(np.float32), np.pad(positions, ((0, 0), (0, 2 - positions.shape[1]))))


def _numbers(returned: Any) -> np.ndarray:
    try:
        values = np.ma.asarray(returned)
    except Exception as error:  # Rows of unequal length, or another library's array that refuses.
        raise InputError(f"returned something that is no array of numbers ({error})") from None
    if values.dtype.kind not in "buif":
        raise InputError(f"must return real numbers, not {reprlib.repr(returned)}")
    floats = np.ma.filled(values.astype(float), np.nan)
    if not (abs(floats) < 1e15).all():
        raise InputError("returned a value that is NaN, infinite or over 1e15")
    return np.asarray(floats)
