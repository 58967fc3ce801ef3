"""Boxes, label images and annotations make a sample of each object."""

import json

import numpy as np
import pandas as pd
import pytest
from made_up_images import grey, save, surveyed
from PIL import Image

from evoweight.data.media import regions
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.images import load_image
from evoweight.support.errors import InputError

WIDTH, HEIGHT = 80, 40
BOXES = {"round": (4, 2, 24, 18), "long": (40, 20, 72, 36)}
FIELDS = [f"{name}.png" for name in ("ash", "birch", "cedar", "elm", "fir", "oak")]
ROWS = [(field, label, *box) for field in FIELDS for label, box in BOXES.items()]


def field(name):
    return grey(FIELDS.index(name), side=WIDTH)[:HEIGHT]


def as_corners(root):
    pd.DataFrame(ROWS, columns=["path", "label", "xmin", "ymin", "xmax", "ymax"]).to_csv(
        root / "s.csv", index=False
    )
    return root / "s.csv"


def as_sizes(root):
    rows = [(file, label, x, y, right - x, bottom - y) for file, label, x, y, right, bottom in ROWS]
    pd.DataFrame(rows, columns=["File", "Class", "X", "Y", "Width", "Height"]).to_csv(
        root / "s.csv", sep=";", index=False
    )
    return root / "s.csv"


def as_yolo(root):
    (root / "classes.txt").write_text("\n".join(BOXES))
    lines = [
        f"{at} {(x + right) / 2 / WIDTH} {(y + bottom) / 2 / HEIGHT} {(right - x) / WIDTH} "
        f"{(bottom - y) / HEIGHT}"
        for at, (x, y, right, bottom) in enumerate(BOXES.values())
    ]
    for name in FIELDS:
        (root / name).with_suffix(".txt").write_text("\n".join(lines))
    return root


def as_coco(root):
    content = {
        "images": [{"id": at, "file_name": name} for at, name in enumerate(FIELDS)],
        "categories": [{"id": at + 7, "name": name} for at, name in enumerate(BOXES)],
        "annotations": [
            {"image_id": at // 2, "category_id": at % 2 + 7, "bbox": [x, y, right - x, bottom - y]}
            for at, (_, _, x, y, right, bottom) in enumerate(ROWS)
        ],
    }
    (root / "instances.json").write_text(json.dumps(content))
    return root / "instances.json"


def as_geojson(root):
    features = [
        {
            "type": "Feature",
            "geometry": {
                "type": "Polygon",
                "coordinates": [[(x, y), (right, y), (right, bottom), (x, bottom), (x, y)]],
            },
            "properties": {"objectType": "annotation", "classification": {"name": label}},
        }
        for label, (x, y, right, bottom) in BOXES.items()
    ]
    for name in FIELDS:
        (root / name).with_suffix(".geojson").write_text(
            json.dumps({"type": "FeatureCollection", "features": features})
        )
    return root


def as_label_studio(root):
    size = {"original_width": WIDTH, "original_height": HEIGHT}
    answer = [
        size
        | {"x": 100 * x / WIDTH, "y": 100 * y / HEIGHT, "rectanglelabels": [label]}
        | {"width": 100 * (right - x) / WIDTH, "height": 100 * (bottom - y) / HEIGHT}
        for label, (x, y, right, bottom) in BOXES.items()
    ]
    images = [f"/data/upload/1/0a1b2c3d-{name}" for name in FIELDS]
    columns = {"annotation_id": range(6), "annotator": 1, "image": images, "label": json.dumps(answer)}
    pd.DataFrame(columns).to_csv(root / "export.csv", index=False)
    return root / "export.csv"


@pytest.fixture
def fields(tmp_path):
    for name in FIELDS:
        save(tmp_path / name, field(name))
    return tmp_path


@pytest.mark.parametrize("write", [as_corners, as_sizes, as_yolo, as_coco, as_geojson, as_label_studio])
def test_each_box_is_a_sample_in_the_group_of_its_image(fields, write):
    checked = surveyed(write(fields))
    assert not checked.problems
    assert sorted((s.path.name, s.label, *s.source.box) for s in checked.findings) == sorted(ROWS)
    assert len({(s.path, s.group) for s in checked.findings}) == len({s.group for s in checked.findings}) == 6
    for sample in checked.findings:
        wanted = field(sample.path.name)[sample.source.box.slices]
        np.testing.assert_allclose(255 * load_image(sample.source), wanted, atol=1e-3)


def test_an_image_is_decoded_once_for_all_its_boxes(fields, monkeypatch):
    opened, scan_of = [], regions.scan_of
    monkeypatch.setattr(regions, "scan_of", lambda image: opened.append(image) or scan_of(image))
    surveyed(as_corners(fields))
    assert sorted(Excerpt.of(image).path.name for image in opened) == FIELDS


@pytest.mark.parametrize(
    ("box", "cause"),
    [((9, 2, 4, 18), "enclose some pixels"), ((90, 2, 99, 18), "outside"), (("a", 2, 9, 9), "'a'")],
)
def test_a_wrong_box_is_named(fields, box, cause):
    (sheet := as_corners(fields)).write_text(sheet.read_text() + f"oak.png,long,{','.join(map(str, box))}\n")
    assert cause in " ".join(surveyed(sheet).problems)


def label_image():
    objects = np.zeros((HEIGHT, WIDTH), np.uint16)
    for at in range(5):
        objects[4 : 14 + at, 16 * at : 16 * at + 12] = 300 + at
    return objects


def test_each_object_of_a_label_image_is_a_sample(fields):
    save(fields / "masks.png", label_image())
    pd.DataFrame({"path": FIELDS, "mask": "masks.png", "label": ["a", "b"] * 3}).to_csv(
        fields / "s.csv", index=False
    )
    checked = surveyed(fields / "s.csv")
    assert len(checked.findings) == 30 and len({sample.group for sample in checked.findings}) == 6
    (third,) = (s for s in checked.findings if s.name == "ash.png[object 302]")
    np.testing.assert_allclose(255 * load_image(third.source), field("ash.png")[4:16, 32:44], atol=1e-3)
    assert len(surveyed(fields / "s.csv", objects=False).findings) == 6


def disc():
    return np.hypot(*np.ogrid[-20:20, -30:50]) < 13


@pytest.mark.parametrize("quality", [30, 75, 95])
def test_the_specks_of_a_jpeg_mask_are_not_inside(fields, quality):
    clean, specked = (
        load_image(
            Excerpt(fields / "ash.png", mask=save(fields / name, disc() * np.uint8(255), quality=quality))
        )
        for name in ("mask.png", "mask.jpg")
    )
    np.testing.assert_allclose(specked, clean, atol=1e-6)


def test_a_mask_that_leaves_nothing_out_is_refused(fields):
    mask = save(fields / "mask.png", disc() + np.uint8(1))
    with pytest.raises(InputError, match="leaves nothing out"):
        load_image(Excerpt(fields / "ash.png", mask=mask))
    assert load_image(Excerpt(fields / "ash.png", mask=mask, object=2)).shape == (25, 25)


def test_a_palette_says_only_how_to_show_the_objects(fields):
    picture = Image.fromarray((label_image() % 299).astype(np.uint8), "P")
    picture.putpalette([0, 0, 0, *[255, 0, 0] * 5])
    picture.save(fields / "mask.png")
    assert list(regions.read_mask(fields / "mask.png").boxes) == [1, 2, 3, 4, 5]


def test_boxes_without_a_label_are_no_table_of_numbers(fields):
    pd.read_csv(sheet := as_corners(fields)).drop(columns="label").to_csv(sheet, index=False)
    with pytest.raises(InputError, match="its boxes have no column 'label'"):
        surveyed(sheet)
