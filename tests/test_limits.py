"""Input at and past the limits, with 2 GB of memory and 10 seconds of processor time."""

import io
import os
import pkgutil
import re
import resource
import struct
import subprocess
import sys
import zipfile
from importlib import import_module
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import soundfile
from examples import descendants, write_class_folders

import evoweight
from evoweight.support import limits
from evoweight.support.settings import Settings

_CAPS = {resource.RLIMIT_DATA: 2 << 30, resource.RLIMIT_CPU: 10}


def capped(folder, *arguments):
    def cap():
        for kind, most in _CAPS.items():
            resource.setrlimit(kind, (most, most))

    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 300}
    return subprocess.run([sys.executable, *arguments], cwd=folder, env=env, preexec_fn=cap, **options)


def command(folder, *arguments):
    return capped(folder, Path(sys.executable).with_name("evoweight"), *arguments)


def strip(file):
    PIL.Image.new("L", (100_000, 400)).save(file)


def sound(rate):
    return lambda file: soundfile.write(file, np.sin(np.arange(500.0)), rate)


def endless_sound(file):
    size = 500_000_000
    header = b"RIFF", size + 36, b"WAVEfmt ", 16, 1, 1, 8000, 16000, 2, 16, b"data", size
    file.write_bytes(struct.pack("<4sI8sIHHIIHH4sI", *header))
    os.truncate(file, size + 44)


def array(*shape):
    return lambda file: np.lib.format.open_memmap(file, "w+", np.uint8, shape).flush()


def huge_video(file):
    file.write_bytes(b"YUV4MPEG2 W12000 H12000 F25:1 C420\nFRAME\n")


@pytest.mark.parametrize(
    ("name", "write", "features", "message"),
    [
        ("a.png", strip, "phow", "100000 x 400 pixels, and the limit for a side"),
        ("a.wav", sound(1_000_000_000), "audio", "sampling rate is 1,000,000,000 Hz"),
        ("a.wav", endless_sound, "audio", "limit is 200,000,000 values"),
        ("a.npy", array(30_000_000), "series", "30,000,000 steps of 1 channel"),
        ("a.npy", array(3, 100_000), "series", "3 steps of 100,000 channel"),
        ("a.npy", array(2, 3000, 3000), "dcsf", "frames have 3000 x 3000 pixels"),
        ("a.avi", huge_video, "video", "frames have 12000 x 12000 pixels"),
    ],
)
def test_a_sample_past_a_limit_is_refused(tmp_path, name, write, features, message):
    write(tmp_path / name)
    (tmp_path / "sheet.csv").write_text(f"path,label\n{name},x\n")
    result = command(tmp_path, "check", "sheet.csv", "--features", features)
    assert (result.returncode, f"{name}: " in result.stdout, message in result.stdout) == (2, True, True), (
        result.stdout
    )


def wide_matrix(file):
    np.savez(file, data=[1], row=[0], col=[0], shape=[2_000_000_000, 3], labels=[0])


def ragged_sheet(file):
    file.write_text("label," + ",".join(f"c{at}" for at in range(50_000)) + "\n" + "a,1\n" * 50_000)


def packed_zeros(file):
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.csv", "w") as text,
    ):
        for _ in range(51):
            text.write(b"0" * 10_000_000)


def lying_array(file):
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(content := io.BytesIO(), header)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("counts.npy", content.getvalue())


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("a.npz", wide_matrix, "2,000,000,000 rows"),
        ("a.csv", ragged_sheet, "limit is 150,000,000 cells"),
        ("a.csv.zip", packed_zeros, "over 500 MB"),
        ("a.npz", lying_array, "cannot be read"),
    ],
)
def test_a_file_of_rows_past_a_limit_is_refused(tmp_path, name, write, message):
    write(tmp_path / name)
    result = command(tmp_path, "check", name)
    assert (result.returncode, f"{name}: " in result.stdout, message in result.stdout) == (2, True, True), (
        result.stdout
    )


@pytest.mark.parametrize("index", [2**24, 2_000_000_000])
def test_memory_follows_the_entries_of_an_svmlight_file(tmp_path, index):
    (tmp_path / "a.svm").write_text("".join(f"{n % 2} 3:{n + 1} {index - n % 2}:2\n" for n in range(40)))
    code = "from pathlib import Path; from evoweight.data.tables.count_files import read_count_file\n"
    code += "found = read_count_file(Path('a.svm')); print(found.terms, found.values[:2].toarray().tolist())"
    expected = f"['3', '{index - 1}', '{index}'] [[1.0, 0.0, 2.0], [2.0, 2.0, 0.0]]\n"
    assert capped(tmp_path, "-c", code).stdout == expected


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--seeds=1000000000", "search.seeds: the limit is 1,000"),
        ("--set=features.phow.grids=[100000]", "grids: the limit is 100,"),
        ("--set=features.phow.grids=[99, 100]", "the limit is 5,000,000"),
    ],
)
def test_a_setting_past_a_limit_is_refused(tmp_path, option, message):
    result = command(tmp_path, "run", write_class_folders(tmp_path / "images"), "--out", "out", option)
    assert (result.returncode, message in result.stdout) == (2, True), result.stdout


def test_every_number_in_the_config_has_a_bound():
    for module in pkgutil.walk_packages(evoweight.__path__, "evoweight."):
        if re.search(r"\.(descriptors\.(?!network)|encoders\.|workflow\.config)", module.name):
            import_module(module.name)

    fields = [
        (key, f"{field!r}") for kind in descendants(Settings) for key, field in kind.model_fields.items()
    ]
    numbers = [
        (key, text) for key, text in fields if re.search(r"\b(int|float)\b", text.partition(" required=")[0])
    ]
    assert len(numbers) > 100
    assert {key for key, text in numbers if not re.search(r"\bL[et]\(", text)} <= set(limits.GREATEST)


@pytest.mark.parametrize(("term", "times"), [("TF", 16_000), ("TF*{}", 5000)])
def test_memory_does_not_grow_with_a_formulas_length(tmp_path, term, times):
    code = f"""
import numpy as np
from evoweight.data.layout import Layout
from evoweight.weighting.weigher import Weigher, WeightingSettings
text = "+".join(map({term!r}.format, range(1, {times} + 1)))
weigher = Weigher(text, Layout(1000), WeightingSettings(normalise="none"))
print(int(weigher.transform(np.ones((100, 1000)))[0, 0]))
"""
    expected = times if term == "TF" else times * (times + 1) // 2
    assert capped(tmp_path, "-c", code).stdout == f"{expected}\n"


def test_the_longest_image_is_described(tmp_path):
    code = "import numpy as np; from evoweight.descriptors.phow import Phow\n"
    code += (
        "print(Phow().extract(np.random.default_rng(0).integers(256, size=(400, 20_000), "
        "dtype='u1'))[0].shape[1])"
    )
    assert capped(tmp_path, "-c", code).stdout == "128\n"
