"""Draw a few images of each class as the descriptors see them."""

import numpy as np

from evoweight.descriptors.grey import to_grey
from evoweight.descriptors.settings import PixelSettings, feature_settings
from evoweight.report.contact_sheet import contact_sheet
from evoweight.report.style import paper_style, save
from evoweight.samples.images import load_image
from evoweight.stages.job import Job, run
from evoweight.storage import Format

_SHEET = Format("evoweight-contact-sheet", 1)


def main(job: Job) -> None:
    settings = feature_settings(job.settings["features"])
    assert isinstance(settings, PixelSettings)

    def pixels(sample: dict[str, str]) -> np.ndarray:
        loaded = load_image(sample["path"], settings.max_height, settings.images)
        return loaded if settings.sees_colour else to_grey(loaded)

    with paper_style():
        save(
            contact_sheet({label: map(pixels, shown) for label, shown in job.settings["samples"].items()}),
            job.outputs("sheet"),
        )
    _SHEET.write_json(job.output("provenance"), job.provenance(), {})


if __name__ == "__main__":
    run(main)
