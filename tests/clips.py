"""Sequences with known motion or pitch, in the real file formats."""

import numpy as np
from scipy import ndimage
from scipy.io import wavfile

# Kinect's order, standing, in metres.
BODY = np.array(
    [
        *((0, 0, 0), (0, 0.07, 0), (0, 0.42, 0), (0, 0.62, 0)),
        *((-0.17, 0.33, 0), (-0.22, 0.07, 0), (-0.22, -0.17, 0), (-0.22, -0.25, 0)),
        *((0.17, 0.33, 0), (0.22, 0.07, 0), (0.22, -0.17, 0), (0.22, -0.25, 0)),
        *((-0.08, -0.07, 0), (-0.1, -0.52, 0), (-0.1, -0.88, 0), (-0.1, -0.93, -0.07)),
        *((0.08, -0.07, 0), (0.1, -0.52, 0), (0.1, -0.88, 0), (0.1, -0.93, -0.07)),
    ]
)
# For each row of an Action3D frame, the Kinect joint that it holds.
ACTION3D_ORDER = [4, 8, 2, 1, 12, 16, 0, 5, 9, 6, 10, 7, 11, 13, 17, 14, 18, 15, 19, 3]


def arm_raise(up, seed=0, frames=24):
    """Lowering is raising played backwards."""
    rng = np.random.default_rng(seed)
    joints = np.tile(BODY, (frames, 1, 1))
    for frame, angle in zip(joints, np.linspace(0, 2.5, frames)[:: 1 if up else -1], strict=True):
        turn = np.array([[np.cos(angle), np.sin(angle), 0], [-np.sin(angle), np.cos(angle), 0], [0, 0, 1]])
        frame[9:12] = frame[8] + (frame[9:12] - frame[8]) @ turn
    place = rng.uniform((-1, 0, 2), (1, 0.3, 3))
    return (joints * rng.uniform(0.8, 1.2) + place + rng.normal(0, 0.004, joints.shape)).round(4)


def skeleton_text(joints, layout):
    def row(*values):
        return " ".join(map(str, values))

    if layout == "action3d":
        lines = [row(*joint, 1.0) for frame in joints for joint in frame[ACTION3D_ORDER]]
    elif layout == "numbered":
        lines = [row(f + 1, j + 1, *joints[f, j]) for f, j in np.ndindex(joints.shape[:2])]
    elif layout == "montalbano":
        lines = [",".join(map(str, np.pad(frame, ((0, 0), (0, 6))).ravel())) for frame in joints]
    else:
        lines = [row(len(joints), 20)]
        for frame in joints:
            pairs = [text for joint in frame for text in (row(*joint, 1), "0.5 0.5 20000 1")]
            lines += ["40", *pairs] if frame.any() else ["0"]
    return "\n".join(lines) + "\n"


def drifting(step, seed=0, frames=18, shape=(48, 64)):
    """A texture that moves by `step` rows and columns a frame."""
    texture = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 2.5, mode="wrap")
    texture = np.clip(128 + 45 * texture / texture.std(), 0, 255).astype(np.uint8)
    return np.array([np.roll(texture, np.multiply(step, frame), (0, 1)) for frame in range(frames)])


def write_video(path, frames, codec="libx264", options=None):
    import av

    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream(codec, 20, {"g": "12", "bf": "2"}, bit_rate=2_000_000)
        stream.height, stream.width = frames[0].shape
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.dstack([frame] * 3), "rgb24")))
        container.mux(stream.encode())


def passing(shape, seed=0, frames=24, size=(40, 56)):
    """A ball, or a board, that crosses in front of a wall. Millimetres."""
    rng = np.random.default_rng(seed)
    rows, columns = np.indices(size)
    depths, height = np.full((frames, *size), 3000, np.int32), rng.integers(16, 24)
    for frame, across in zip(depths, np.linspace(5, size[1] - 5, frames), strict=True):
        squares = (rows - height) ** 2 + (columns - across) ** 2
        inside = squares < 50 if shape == "ball" else abs(columns - across) < 3
        frame[inside] = (1500 + (4 * squares if shape == "ball" else 0 * squares))[inside]
    return depths + rng.integers(-3, 4, depths.shape, np.int32)


def write_depth(path, depths, ids=True):
    frames, rows, columns = depths.shape
    lines = (line.astype("<i4").tobytes() + b"\1" * columns * ids for line in depths.reshape(-1, columns))
    path.write_bytes(np.array([frames, columns, rows], "<i4").tobytes() + b"".join(lines))


def tone(hertz, seed=0, rate=16000, seconds=0.4):
    rng = np.random.default_rng(seed)
    wave = np.sin(2 * np.pi * hertz * np.arange(int(rate * seconds)) / rate)
    return rng.uniform(0.1, 0.8) * (wave + rng.normal(0, 0.02, len(wave)))


def write_wav(path, values, rate=16000):
    wavfile.write(path, rate, np.int16(values * 32767))
