"""Files that each hold one channel of a field become one sample."""

import numpy as np
import pandas as pd
import pytest
from made_up_images import grey, save, surveyed

from evoweight.data.media.images import load_image
from evoweight.support.errors import InputError

EXPORTS = {
    "MetaXpress": ("plate_{well}_s{site}_w{n}0A1B2C3D.tif", ["W1", "W2", "W3"]),
    "MetaMorph": ("{well}_s{site}_w{n}{stain}.TIF", ["W1DAPI", "W2GFP", "W3CY5"]),
    "Harmony": ("r{row:02}c{column:02}f0{site}p01-ch{n}sk1fk1fl1.tiff", ["CH1", "CH2", "CH3"]),
    "CellInsight": ("MFGTMP_150_{well}f0{site}d{n}.TIF", ["D1", "D2", "D3"]),
    "IN Cell": ("{letter} - {column}(fld {site} wv {stain} - {stain}).tif", None),
    "CellVoyager": ("plate_{well}_T0001F00{site}L01A0{n}Z01C0{n}.tif", ["C01", "C02", "C03"]),
    "Cytation": ("{letter}{column}_02_{n}_{site}_{stain}_001.tif", ["CY5", "DAPI", "GFP"]),
    "by hand": ("{well}_field{site}_{stain}.png", ["CY5", "DAPI", "GFP"]),
}


def write_plate(root, pattern):
    """Two classes of four wells, each with two fields of three stains."""
    for seed, (row, column, site, n) in enumerate(np.ndindex(2, 4, 2, 3)):
        letter, stain = "BC"[row], ("DAPI", "GFP", "Cy5")[n]
        place = {"row": row + 2, "column": column + 2, "site": site + 1, "n": n + 1}
        name = pattern.format(**place, letter=letter, well=f"{letter}{column + 2:02}", stain=stain)
        save(root / ("control", "treated")[row] / name, grey(seed, side=16))
    return root


@pytest.mark.parametrize("export", EXPORTS)
def test_a_plate_gives_a_sample_a_field_and_a_group_a_well(tmp_path, export):
    pattern, channels = EXPORTS[export]
    checked = surveyed(write_plate(tmp_path, pattern))
    assert not checked.problems
    assert [finding.bands for finding in checked.findings.values()] == [3] * 16
    assert len({sample.group for sample in checked.findings}) == 8
    assert not channels or {finding.stain_names for finding in checked.findings.values()} == {(*channels,)}


def test_a_pattern_joins_other_names_and_an_empty_one_joins_none(tmp_path):
    plate = write_plate(tmp_path / "odd", "{well}.{site}~{n}.png")
    assert len(surveyed(plate, channel_pattern=r"~(\d)").findings) == 16
    usual = write_plate(tmp_path / "usual", EXPORTS["Harmony"][0])
    assert len(surveyed(usual, channel_pattern="").findings) == 48
    with pytest.raises(InputError, match="finds 0 channel"):
        surveyed(plate, channel_pattern=r"#(\d)")


def test_a_field_that_lacks_a_channel_is_named(tmp_path):
    plate = write_plate(tmp_path, EXPORTS["by hand"][0])
    (plate / "control/B03_field2_GFP.png").unlink()
    (problem,) = surveyed(plate).problems
    assert "B03_field2" in problem and "GFP" in problem


@pytest.mark.parametrize("header", ["path_{}", "FileName_{}", "Image_FileName_{}"])
def test_a_sheet_has_a_column_for_each_channel(tmp_path, header):
    columns = {header.format(stain): [f"{stain[0]}{at}.png" for at in range(12)] for stain in ("GFP", "DAPI")}
    for seed, name in enumerate(np.ravel(list(columns.values()))):
        save(tmp_path / name, grey(seed, side=16))
    pd.DataFrame(columns | {"label": ["a", "b"] * 6}).to_csv(tmp_path / "sheet.csv", index=False)
    first, finding = next(iter(surveyed(tmp_path / "sheet.csv").findings.items()))
    bands = dict(zip(finding.stain_names, np.moveaxis(load_image(first.source), 2, 0), strict=True))
    np.testing.assert_allclose(255 * bands["GFP"], grey(0, side=16), atol=1e-3)
    np.testing.assert_allclose(255 * bands["DAPI"], grey(12, side=16), atol=1e-3)


@pytest.mark.parametrize(
    "name", ["{}_thumb.jpg", "{}_cp_masks.png", "masks/{}.png", "mask_{}.tif", "{}_seg.png"]
)
def test_by_products_are_no_samples(tmp_path, name):
    for at in range(12):
        save(tmp_path / "ab"[at % 2] / f"{'xyz'[at % 3]}{at}.png", grey(at))
        save(tmp_path / "ab"[at % 2] / name.format(f"{'xyz'[at % 3]}{at}"), grey(at)[::2, ::2])
    checked = surveyed(tmp_path, independent=True)
    assert len(checked.findings) == 12 and "12 file(s) are taken for" in str(checked.warnings)


def test_a_scale_bar_in_one_class_puts_the_scores_in_doubt(tmp_path):
    for folder, marked in (("one", [1]), ("both", [0, 1])):
        for at in range(40):
            pixels = grey(at, side=64)
            pixels[58:60, 44:60] = 255 if at % 2 in marked else pixels[58:60, 44:60]
            save(tmp_path / folder / "ab"[at % 2] / f"{at}.png", pixels)
    assert "scale bar" in " ".join(surveyed(tmp_path / "one").doubts)
    assert "scale bar" not in " ".join(surveyed(tmp_path / "both").doubts)


def test_highlights_all_over_one_class_are_no_scale_bar(tmp_path):
    for at in range(40):
        pixels = grey(at, side=64)
        for top, left in np.random.default_rng(at).integers(0, 62, (60 * (at % 2), 2)):
            pixels[top, left : left + 5] = 255
        save(tmp_path / "ab"[at % 2] / f"{at}.png", pixels)
    assert "scale bar" not in " ".join(surveyed(tmp_path).doubts)
