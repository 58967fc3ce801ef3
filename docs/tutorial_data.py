"""Write the tutorial's stand-in for a lab's data, from two of scikit-image's textures."""

import sys
from pathlib import Path

import numpy as np
import openpyxl
import tifffile
from skimage import data

PATIENTS, SLIDES, SIDE = 24, 4, 64


def main(folder: Path) -> None:
    textures, rng = {"benign": data.grass(), "malignant": data.gravel()}, np.random.default_rng(0)
    book = openpyxl.Workbook()
    for row in (["Biopsies, made up for the tutorial"], [], ["Path", "Label", "Patient"]):
        book.active.append(row)

    def write(name: str, label: str, tile: int) -> None:
        top, left = (SIDE * place for place in divmod(tile, 8))
        signal = 10.0 * textures[label][top : top + SIDE, left : left + SIDE]
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(folder / name, (300 + rng.poisson(signal)).astype(np.uint16))

    for patient, slide in np.ndindex(PATIENTS, SLIDES):
        name, label = f"slides/p{patient + 1:02}-{slide + 1}.tif", list(textures)[patient % 2]
        write(name, label, patient // 2 * SLIDES + slide)
        book.active.append([name, label, f"P{patient + 1:02}"])
    book.save(folder / "biopsies.xlsx")
    for label in textures:
        for number in range(3):
            write(f"new/{label}-{number + 1}.tif", label, 60 + number)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
