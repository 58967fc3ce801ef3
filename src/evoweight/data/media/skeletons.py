"""Skeleton sequences as (frames, 20 joints, xyz), in Kinect's order. Layouts are told apart by content."""

from pathlib import Path
from typing import Any

import numpy as np

from evoweight.data.media.arrays import read_array
from evoweight.data.media.excerpt import Excerpt, name_of
from evoweight.data.media.kinds import ARRAY_SUFFIXES, Finding, digest_of
from evoweight.data.tables.spreadsheet import Row, folded
from evoweight.data.tables.text_rows import header_and_rows, matrix, numbers, with_gaps_filled
from evoweight.support.errors import InputError

JOINTS = 20
# Hip centre, spine, shoulder centre, head; then, outwards: left arm, right arm, left leg, right leg.
PARENTS = (0, 0, 1, 2, 2, 4, 5, 6, 2, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18)

_KINECT_2_JOINTS = 25
_FROM_ACTION3D = np.array([7, 4, 3, 20, 1, 8, 10, 12, 2, 9, 11, 13, 5, 14, 16, 18, 6, 15, 17, 19]) - 1
_MONTALBANO_VALUES = 9
_NUMBERED_COLUMNS = ("frame", "joint", "x", "y", "z")


def read(sample: Any) -> np.ndarray:
    """Frames without any joint are left out. A lost joint is interpolated, or else put at its parent."""
    joints = _recorded(sample)
    joints = joints[~np.isnan(joints).all(axis=(1, 2))]
    if not len(joints):
        return joints
    never = np.isnan(joints).all(axis=(0, 2))
    joints = with_gaps_filled(joints)
    for joint in np.flatnonzero(never):
        joints[:, joint] = joints[:, PARENTS[joint]] if joint else joints[:, ~never].mean(axis=1)
    return joints


def inspect(sample: Any) -> Finding:
    lost = np.isnan(joints := _recorded(sample))
    note = "have lost joints, which are filled in from other frames" if lost.any() and not lost.all() else ""
    return Finding(
        blank=bool(lost.all()), size=lost.size, note=note, length=len(lost), content=digest_of(joints)
    )


def claims(path: Path) -> bool:
    if path.suffix.lower() in ARRAY_SUFFIXES:
        return read_array(path, "joints").shape[1:] in ((JOINTS, 3), (_KINECT_2_JOINTS, 3))
    if "skel" in path.name.lower():
        return True
    joints = np.nan_to_num(_from_text(path))
    # Unlike the rows of a series, a joint is more like itself in the next frame than like the next joint.
    return len(joints) > 1 and 2 * abs(np.diff(joints, axis=0)).mean() < abs(np.diff(joints, axis=1)).mean()


def _recorded(sample: Any) -> np.ndarray:
    """The joints as recorded, with NaN for a lost joint."""
    if isinstance(sample, np.ndarray):
        joints = sample
    else:
        path = (excerpt := Excerpt.of(sample)).path
        is_array = path.suffix.lower() in ARRAY_SUFFIXES
        joints = excerpt.cut(np.atleast_1d(read_array(path, "joints")) if is_array else _from_text(path))
    if joints.shape[1:] not in ((JOINTS, 3), (_KINECT_2_JOINTS, 3)):
        raise InputError(f"{name_of(sample)}: expected (frames, 20 or 25 joints, xyz), not {joints.shape}")
    joints = np.array(joints[:, :JOINTS], np.float64)
    joints[~np.isfinite(joints).all(axis=2) | ~joints.any(axis=2)] = np.nan
    return joints


def _from_text(path: Path) -> np.ndarray:
    header, rows = header_and_rows(path)
    if set(_NUMBERED_COLUMNS) <= set(names := list(map(folded, header))):
        places = list(map(names.index, _NUMBERED_COLUMNS))
        return _numbered(path, [(number, [c[at] for at in places if at < len(c)]) for number, c in rows])
    if {"frame", "joint"} & set(names):
        raise InputError(f"{path}: expected the columns {', '.join(_NUMBERED_COLUMNS)}")
    width = len(rows[0][1]) - (rows[0][1][-1] == "")
    if width <= 2:
        return _daily_activity(path, rows)
    if width == 4:
        if len(rows) % JOINTS:
            raise InputError(f"{path}: the file seems cut short; its {len(rows)} rows are no frames of 20")
        return matrix(path, rows, 4).reshape(-1, JOINTS, 4)[:, _FROM_ACTION3D, :3]
    if width == 5:
        return _numbered(path, rows)
    if width == JOINTS * _MONTALBANO_VALUES:
        return matrix(path, rows, width).reshape(len(rows), JOINTS, -1)[..., :3]
    raise InputError(
        f"{path}, row {rows[0][0]}: no layout of skeletons has {width} values a row. "
        "The simplest is: frame, joint, x, y, z."
    )


def _numbered(path: Path, rows: list[Row]) -> np.ndarray:
    """Rows of frame, joint, x, y, z. Joints count from 1, or from 0 if 0 occurs."""
    values = matrix(path, rows, 5)
    joint = values[:, 1] - (0 not in values[:, 1])
    if len(bad := np.flatnonzero(~np.isin(joint, range(_KINECT_2_JOINTS)) | np.isnan(values[:, 0]))):
        raise InputError(f"{path}, row {rows[bad[0]][0]}: expected a frame's number and then a joint's")
    frames, frame, sizes = np.unique(values[:, 0], return_inverse=True, return_counts=True)
    if sizes[-1] < min(sizes[:-1], default=JOINTS):
        raise InputError(f"{path}: the file seems cut short; its last frame has {sizes[-1]} joints")
    if joint.max() + 1 not in (JOINTS, _KINECT_2_JOINTS):
        raise InputError(f"{path}: it has {joint.max() + 1:.0f} joints, but Kinect's 20 or 25 are needed")
    joints = np.full((len(frames), _KINECT_2_JOINTS, 3), np.nan)
    # Where a joint is listed twice, as in frames with two people, the first one counts.
    first = np.unique(frame * _KINECT_2_JOINTS + joint, return_index=True)[1]
    joints[frame[first], joint[first].astype(int)] = values[first, 2:]
    return joints[:, :JOINTS]


def _daily_activity(path: Path, rows: list[Row]) -> np.ndarray:
    """Frames and joints; then for each frame its rows: for each person and joint, world and screen."""
    values = np.array([value for row in rows for value in numbers(path, row)])
    if len(values) < 2 or values[1] != JOINTS or not values[0] >= 1:
        raise InputError(f"{path}: expected the number of frames and then 20, the number of joints")
    frames, at = list[np.ndarray](), 2
    while len(frames) < values[0]:
        if at >= len(values) or at + 1 + 4 * values[at] > len(values):
            raise InputError(f"{path}: the file is cut short, in frame {len(frames) + 1} of {values[0]:.0f}")
        if not (values[at] >= 0 and values[at] % (2 * JOINTS) == 0):
            raise InputError(f"{path}: frame {len(frames) + 1} claims {values[at]:g} rows, not 40 a person")
        people = values[at + 1 : at + 1 + 4 * int(values[at])].reshape(-1, JOINTS, 8)
        frames.append(people[0, :, :3] if len(people) else np.zeros((JOINTS, 3)))
        at += 1 + people.size
    return np.array(frames)
