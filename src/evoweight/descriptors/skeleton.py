"""The pose and motion of each limb in each frame, of a body of standard size that stands at the origin."""

from typing import Literal

import numpy as np
from scipy import ndimage

from evoweight.data.media.skeletons import PARENTS
from evoweight.descriptors.descriptor import Described, Descriptor, Effort, Lengths, in_time

# Metres from each joint's parent, in an ordinary adult.
_BONES = np.array([0, 0.07, 0.35, 0.2, *(0.2, 0.26, 0.24, 0.08) * 2, *(0.11, 0.45, 0.36, 0.09) * 2])
# Joints, and the one that they are seen from: the arms, the legs, the trunk, and both hands.
_LIMBS = (((5, 7), 2), ((9, 11), 2), ((13, 14), 0), ((17, 18), 0), ((2, 3), 0), ((7, 11), 3))
_SHOULDERS_AND_HIPS = ([4, 12], [8, 16])
_SMOOTHING = 1.0
_STILL_SHARE = 0.5


class Skeleton(Descriptor):
    """Bones are set to standard lengths, and the body is turned to face the camera on average. So place,
    height and heading do not matter.

    Each arm, each leg, the trunk and the two hands give their pose, their motion, and both together. The path
    of the hip gives its motion. In the pyramid, time passes slowly while the body rests.
    """

    takes, effort = "skeletons", Effort(5, 0.01)
    sentence = "the pose and motion of each limb (lags of {lags} frames)"
    encoding = {"words": 1200, "grids": (1, 2, 4), "sample_per_image": 512}

    kind: Literal["skeleton"] = "skeleton"
    lags: Lengths = (2, 5)
    """The numbers of frames over which motion is measured."""

    def describe(self, joints: np.ndarray) -> Described:
        if not len(joints):
            return Described()
        body, path = (
            ndimage.gaussian_filter1d(part, _SMOOTHING, 0, mode="nearest") for part in standardised(joints)
        )
        tracks = [(body[:, limb] - body[:, [origin]]).reshape(len(body), -1) for limb, origin in _LIMBS]
        views = []
        for track in tracks:
            views.append([track])
            for lag in self.lags:
                views += [_motion(track, lag), [track, *_motion(track, lag)]]
        views += [_motion(path, lag) for lag in self.lags]
        # Each view has an axis of its own, so that views get separate words from one vocabulary.
        width = 3 * tracks[0].shape[1]
        vectors = np.zeros((len(views), len(body), width + len(views)), np.float32)
        for number, view in enumerate(views):
            values = np.hstack(view)
            vectors[number, :, : values.shape[1]], vectors[number, :, width + number] = values, 1
        times = np.tile(_progress(body + path[:, None]), len(views))
        return Described(np.vstack(list(vectors)), in_time(times))


def standardised(joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The joints from the hip centre, with standard bones; and that centre's path. Both face the camera."""
    bones = joints - joints[:, PARENTS]
    lengths = np.linalg.norm(bones, axis=2, keepdims=True)
    size = np.median(lengths.sum(axis=1)) / _BONES.sum() or 1
    body = bones * _BONES[:, None] / np.maximum(lengths, 1e-6 * size)
    for joint, parent in enumerate(PARENTS):
        body[:, joint] += body[:, parent]
    left, right = _SHOULDERS_AND_HIPS
    across = (body[:, right] - body[:, left]).mean(axis=(0, 1))
    angle = np.arctan2(across[2], across[0])
    turn = np.array([[np.cos(angle), 0, -np.sin(angle)], [0, 1, 0], [np.sin(angle), 0, np.cos(angle)]])
    return body @ turn, (joints[:, 0] - joints[0, 0]) / size @ turn


def _motion(track: np.ndarray, lag: int) -> list[np.ndarray]:
    """Where it came from and where it goes. The root brings slow and fast people nearer."""
    frames = np.arange(len(track))
    moves = [track[np.clip(frames + step, 0, len(track) - 1)] - track for step in (-lag, lag)]
    return [move / np.sqrt(np.linalg.norm(move, axis=1, keepdims=True) + 0.02) for move in moves]


def _progress(body: np.ndarray) -> np.ndarray:
    """Time from 0 to 1. It passes slowly while the body rests, so that a wait shifts the pyramid little."""
    speed = np.linalg.norm(np.diff(body, axis=0, prepend=body[:1]), axis=2).mean(axis=1)
    pace = speed + (_STILL_SHARE * speed.mean() or 1)
    return (np.cumsum(pace) - pace / 2) / pace.sum()
