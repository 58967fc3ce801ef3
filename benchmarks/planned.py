"""A sheet's samples and channels as `evoweight fit` plans them, for benchmarks that need few channels."""

from contextlib import chdir

import numpy as np

from benchmarks.common import Folders
from evoweight.descriptors.measurements import Measurements
from evoweight.encoders.auto_channels import MEASUREMENTS
from evoweight.workflow.config import Config
from evoweight.workflow.planned_dataset import PlannedDataset

_SIZES = {"plankton": "real"}


def planned(folders: Folders, name: str) -> PlannedDataset:
    keys = {"path": str(folders.data / f"{name}.csv"), "duplicates": "warn", "features": ["auto"]}
    with chdir(folders.out):
        return PlannedDataset(
            name, Config.parse({"datasets": {name: keys | {"images": {"size_is": _SIZES.get(name)}}}})
        )


def measured(folders: Folders, dataset: PlannedDataset) -> tuple[Measurements, np.ndarray]:
    """The channel `measurements` of all samples. It is made once."""
    descriptor, saved = (
        dataset.auto[MEASUREMENTS].channel.descriptor,
        folders.out / f"{dataset.name}-measurements.npy",
    )
    if not saved.exists():
        np.save(saved, [descriptor.extract(sample.source.given).whole for sample in dataset.survey.findings])
    return descriptor, np.load(saved)
