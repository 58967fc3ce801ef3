"""Samples that share a source are found, and no split parts them."""

import re

import numpy as np
import pandas as pd
import pydicom
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_images import grey, parted_groups, save, surveyed, twelve_bit, write_files

from evoweight.data.folds import stratified_folds
from evoweight.data.name_parts import individuals_in, repeated_part
from evoweight.data.reading import read_data
from evoweight.data.settings import DataSettings
from evoweight.data.source_words import level_of_header, spelling_of
from evoweight.support.errors import InputError

PARTS = [(source, part) for source in range(12) for part in range(3)]


def partition(keys):
    """The rows that share each key. An empty key stands alone."""
    return sorted(
        pd.Series(range(len(keys))).groupby([key or f"#{at}" for at, key in enumerate(keys)]).agg(list)
    )


def write_sheet(folder, **columns):
    names = [f"{at * 7919 % 1000}.png" for at in range(len(PARTS))]
    write_files(folder, names)
    labels = ["ab"[source % 2] for source, _ in PARTS]
    pd.DataFrame({"path": names, "label": labels} | columns).to_csv(folder / "sheet.csv", index=False)
    return folder / "sheet.csv"


def groups_in(checked):
    assert not checked.problems
    return partition([sample.group for sample in checked.findings])


BY_SOURCE, ALONE = partition([str(source) for source, _ in PARTS]), partition([""] * len(PARTS))


@pytest.mark.parametrize(
    "header",
    [
        *("Patient", "patient_id", "PatientID", "PATIENT NO.", "Pat.-Nr.", "Patienten-ID", "pateint", "MRN"),
        *("id_paciente", "患者编号", "Donor #", "Mouse", "animal code", "subj", "case_id", "Metadata_Well"),
        *("slide name", "source slide", "lesion_id", "eye_id", "ImageNumber"),
    ],
)
def test_headers_that_name_a_source(header):
    assert level_of_header(header) is not None


@pytest.mark.parametrize(
    "header",
    [
        "patient_age",
        "ratio",
        "path",
        "pattern",
        "donor sex",
        "site_id",
        "class id",
        "lipid",
        "swelling",
        "rate",
    ],
)
def test_headers_that_name_none(header):
    assert level_of_header(header) is None


def test_spellings():
    assert len({*map(spelling_of, ["Patient 07", "patient_7", "PATIENT7.0", " patient-007"])}) == 1
    assert len({*map(spelling_of, ["1-12", "11-2", "112", "A+", "A-", "A", "?", "!"])}) == 8


@pytest.mark.parametrize(
    "pattern",
    [
        "{label}/patient{source:02}_tile{part}.png",
        "{label}/tile{part}_Mouse-{source}.png",
        "{label}/K{source}/{part}.png",
        "{label}/{letters}_{part}.png",
        "{label}/{label}_{source:03}_{part}.png",
        "{label}/P{source:02}T{part}.png",
        "{label}/{row:04}_{letters}.png",
        "{label}/lab{lab}_{letters}_field{part}.png",
        "{label}/{letters}_slide{part}.png",
        "{label}/{zoom}x_{letters}_{part}.png",
        "{label}/plate{plate}_{well}_s{part}.png",
        "{label}/image{source}_cell{part}.png",
    ],
)
def test_names_that_show_a_source(tmp_path, pattern):
    names = [
        pattern.format(
            label=("sick", "well")[source % 2],
            source=source,
            part=part,
            row=row,
            letters="QRSTUVWXYZJK"[source] * 2,
            lab=source % 3,
            zoom=(10, 20, 40, 60)[(source // 2 + part) % 4],
            plate=source // 4,
            well=f"B{source % 4 + 1:02}",
        )
        for row, (source, part) in enumerate(PARTS)
    ]
    checked = surveyed(write_files(tmp_path, names))
    source_of = {name: source for name, (source, _) in zip(names, PARTS, strict=True)}
    assert len(groups_in(checked)) == 12 and checked.grouped_by
    assert not parted_groups(checked, source_of.get)
    assert not surveyed(tmp_path, independent=True).grouped_by


@pytest.mark.parametrize(
    "pattern",
    [
        "{label}/{label}_{number:03}.png",
        "{label}/n0{kind}_{number:03}.png",
        "{label}/lab{lab}_{row:03}.png",
        "{label}/lab{lab}_{third:03}.png",
        "{label}/day{lab}/IMG_{row:04} (resized).png",
        "{label}/{hash}.png",
        "{label}/patient{row}.png",
        "images/{other_label}/{other_label}_{row}.png",
    ],
)
def test_names_that_show_none(pattern):
    labels = [("cat", "dog", "mouse", "rat", "hen")[row // 30] for row in range(150)]
    names = [
        pattern.format(
            label=label,
            other_label=labels[row * 7 % 150],
            kind=row // 30,
            number=row % 30,
            row=row,
            lab=row % 3,
            third=row % 30 // 3,
            hash=np.random.default_rng(row).bytes(6).hex(),
        )
        for row, label in enumerate(labels)
    ]
    assert repeated_part(names, labels) is None
    assert len(partition(individuals_in(names, labels))) == 150


def test_a_column_of_patients_makes_groups_in_any_spelling(tmp_path):
    patients = [(f"MRN-{source}", f"mrn {source}", f"MRN0{source}")[part] for source, part in PARTS]
    checked = surveyed(
        write_sheet(tmp_path, Patient=patients, slide=[part for _, part in PARTS], site=["x"] * 36)
    )
    assert groups_in(checked) == BY_SOURCE and checked.grouped_by == "the column 'Patient'"
    assert [header for header, _ in next(iter(checked.findings)).further] == ["slide", "site"]
    assert groups_in(surveyed(write_sheet(tmp_path, group=patients))) == BY_SOURCE
    assert groups_in(surveyed(write_sheet(tmp_path, group=[""] * 36))) == ALONE
    assert groups_in(surveyed(write_sheet(tmp_path, donor=patients), independent=True)) == ALONE


def test_the_widest_source_counts(tmp_path):
    wells = {"Plate": [source // 4 for source, _ in PARTS], "Well": [f"A{source % 4}" for source, _ in PARTS]}
    assert groups_in(surveyed(write_sheet(tmp_path, **wells, fov=[part for _, part in PARTS]))) == BY_SOURCE
    slides = {"group": list(range(36)), "patient": [source for source, _ in PARTS]}
    assert groups_in(surveyed(write_sheet(tmp_path, **slides))) == BY_SOURCE


def test_what_makes_an_honest_split_impossible_stops_with_both_remedies(tmp_path):
    patients, sides = (
        [f"P{source}" for source, _ in PARTS],
        [("train", "test")[part == 2] for _, part in PARTS],
    )
    (problem,) = surveyed(sheet := write_sheet(tmp_path, patient=patients, split=sides)).problems
    assert re.search("the column 'patient': P0, P1.*'split.folds'.*'independent'", problem)
    assert groups_in(surveyed(sheet, split={"folds": 3})) == BY_SOURCE
    assert groups_in(surveyed(sheet, independent=True)) == ALONE
    (problem,) = surveyed(write_sheet(tmp_path, patient=["", *patients[1:]])).problems
    assert re.search("is empty for 0.png.*'independent'", problem)
    names = [f"{'ab'[source % 2]}/patient{source % 2 * source}_{source}{part}.png" for source, part in PARTS]
    for split in ({}, {"train_fraction": 0.6}):
        (problem,) = surveyed(write_files(tmp_path / "one", names), split=split).problems
        assert re.search(r"class 'a' \(from patient0\).*'classes'.*'independent'", problem)


def test_dicom_patients(tmp_path):
    for row, (source, _) in enumerate(PARTS):
        file = pydicom.Dataset()
        file.SOPClassUID, file.PatientID = pydicom.uid.CTImageStorage, f"H{source}"
        file.set_pixel_data(twelve_bit(row, 900, 16), "MONOCHROME2", 12)
        (folder := tmp_path / "ab"[source % 2]).mkdir(exist_ok=True)
        file.save_as(folder / f"{row:02}.dcm", enforce_file_format=True)
    checked = surveyed(tmp_path)
    assert checked.grouped_by == "DICOM's patient" and len(groups_in(checked)) == 12
    assert not parted_groups(checked, lambda name: int(name[2:4]) // 3)


def test_samples_that_are_cut_from_one_file(tmp_path):
    for part in range(3):
        save(tmp_path / f"mask{part}.png", np.indices((48, 48))[0] // 16 == part)
    rows = [
        (save(tmp_path / f"{s}.png", grey(s, side=48)).name, "ab"[p % 2], f"mask{p}.png") for s, p in PARTS
    ]
    pd.DataFrame(rows, columns=["path", "label", "mask"]).to_csv(tmp_path / "sheet.csv", index=False)
    assert groups_in(surveyed(tmp_path / "sheet.csv")) == BY_SOURCE


@pytest.mark.parametrize(
    ("header", "ids", "wanted"),
    [
        ("patient_id", "MRN{}", "table"),
        ("Patient", "{}", "table"),
        ("who", "K{}", "table"),
        ("Donor", "{}", "counts"),
    ],
)
def test_an_id_in_a_table_is_a_group_and_no_feature(tmp_path, header, ids, wanted):
    values = np.random.default_rng(0).integers(1000, size=(36, 3))
    table = pd.DataFrame(values, columns=["u", "patient_age", "lesions"])
    table.insert(1, header, [ids.format(410 + 3 * source) for source, _ in PARTS])
    table.assign(label=["ab"[source % 2] for source, _ in PARTS]).to_csv(
        path := tmp_path / "t.csv", index=False
    )
    assert groups_in(checked := surveyed(path, wanted)) == BY_SOURCE
    assert checked.columns == surveyed(path, wanted, independent=True).columns == 3


def test_repeated_ids_of_rows_are_groups(tmp_path):
    rows = [(f"x{source}", row**2 % 37 / 3, "ab"[source % 2]) for row, (source, _) in enumerate(PARTS)]
    pd.DataFrame(rows, columns=["id", "u", "label"]).to_csv(tmp_path / "t.csv", index=False)
    assert groups_in(surveyed(tmp_path / "t.csv", "table")) == BY_SOURCE


def test_rising_record_numbers_stop(tmp_path):
    table = pd.DataFrame(
        {"u": np.sin(np.arange(30)), "k": np.arange(30) ** 2, "label": list("a" * 15 + "b" * 15)}
    )
    table.to_csv(path := tmp_path / "t.csv", index=False)
    assert re.search("'k' just .*'table.ignore'.*'table.keep'", surveyed(path, "table").problems[0])
    assert not surveyed(path, "table", table={"keep": ["k"]}).problems
    table.rename(columns={"k": "Record no."}).sample(frac=1, random_state=0).to_csv(path, index=False)
    assert surveyed(path, "table").columns == 1


def test_top_folders_that_may_be_sites_stop(tmp_path):
    write_files(
        tmp_path, [f"site{top}/{label}/{at}.png" for top in "AB" for label in "ab" for at in range(5)]
    )
    with pytest.raises(InputError, match="either may be the classes") as error:
        read_data(tmp_path, DataSettings(path=str(tmp_path)))
    patterns = re.findall("label_pattern='(.*?)'", str(error.value))
    labels = [set(surveyed(tmp_path, label_pattern=pattern).splits.labels) for pattern in patterns]
    assert labels == [{"a", "b"}, {"siteA", "siteB"}]


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(2, 6))
def test_thousands_of_groups_stay_whole_and_stratified(seed, k):
    rng = np.random.default_rng(seed)
    groups = rng.integers(3000, size=4000)
    labels = rng.choice(3, 3000, p=[0.88, 0.1, 0.02])[groups]
    for train, held in stratified_folds(labels, groups, k, seed, ""):
        assert not set(groups[train]) & set(groups[held])
        np.testing.assert_allclose(np.bincount(labels[held]), np.bincount(labels) / k, atol=4, rtol=0.05)


@pytest.mark.parametrize(
    ("name", "groups"),
    [("kth_tips", 9), ("spoken_digits", 6), ("glas", 165), ("ucr/Wine", 111), ("uci/haberman.data", 306)],
)
def test_real_data_gets_its_true_groups(real_data, name, groups):
    assert len(groups_in(surveyed(real_data / name))) == groups
