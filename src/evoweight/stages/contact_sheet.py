"""Draw a few images of each class as the descriptors see them."""

from evoweight.descriptors.as_seen import as_seen
from evoweight.descriptors.settings import PixelSettings, feature_settings
from evoweight.report.contents import REPORT
from evoweight.report.figures.pixels import strips
from evoweight.report.figures.style import save, styled
from evoweight.report.settings import Style
from evoweight.stages.job import Job, run


def main(job: Job) -> None:
    settings, style = feature_settings(job.settings["features"]), Style.parse(job.settings["style"])
    assert isinstance(settings, PixelSettings)
    images = {
        label: (as_seen(sample["path"], settings) for sample in shown)
        for label, shown in job.settings["samples"].items()
    }
    with styled(style):
        save(strips(images, style), job.outputs("sheet"))
    REPORT.write_json(job.output("provenance"), job.provenance(), {})


if __name__ == "__main__":
    run(main)
