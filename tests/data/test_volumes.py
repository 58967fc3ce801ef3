"""However a volume is stored, it is one sample with the same voxels."""

import nibabel
import nrrd
import numpy as np
import pydicom
import pytest
import tifffile
from made_up_images import surveyed
from pydicom.uid import CTImageStorage, generate_uid
from scipy.ndimage import gaussian_filter

from evoweight.data.media import volumes
from evoweight.data.media.kinds import ImageSettings
from evoweight.support.errors import InputError

WHOLE = ImageSettings(range=(0, 1000))


def voxels(seed=0, shape=(10, 12, 14)):
    """From the feet up, the front back, and the patient's right to the left."""
    return (500 + 900 * gaussian_filter(np.random.default_rng(seed).standard_normal(shape), 1.5)).astype(
        np.uint16
    )


def as_nifti(path, values, gap=1.0):
    affine = np.diag([-1, -1, gap, 1])
    nibabel.save(nibabel.Nifti1Image(values.T, affine), path := path.with_suffix(".nii.gz"))
    return path


def as_turned_nifti(path, values, gap=1.0):
    scan = nibabel.load(as_nifti(path, values, gap)).as_reoriented([[2, -1], [0, 1], [1, -1]])
    nibabel.save(scan, path := path.with_suffix(".nii.gz"))
    return path


def as_nrrd(path, values, gap=1.0):
    header = {"space": "left-posterior-superior", "space directions": np.diag([1, 1, gap])}
    nrrd.write(str(path := path.with_suffix(".nrrd")), values.T, header)
    return path


def as_z_stack(path, values, gap=1.0):
    metadata = {"axes": "ZYX", "spacing": gap, "unit": "um"}
    tifffile.imwrite(
        path := path.with_suffix(".tif"), values, imagej=True, resolution=(1, 1), metadata=metadata
    )
    return path


def as_dicom(path, values, gap=1.0):
    """The files have no suffix, and their names are in no order."""
    path.mkdir()
    series = generate_uid()
    for name, at in enumerate(np.random.default_rng(0).permutation(len(values))):
        header = pydicom.Dataset()
        header.SOPClassUID, header.SeriesInstanceUID, header.PatientID = CTImageStorage, series, path.name
        header.ImagePositionPatient, header.PixelSpacing = [0, 0, at * gap], [1, 1]
        header.RescaleSlope, header.RescaleIntercept = 1, -24
        header.set_pixel_data(values[at] + 24, "MONOCHROME2", 16)
        header.save_as(path / f"IM{name}", enforce_file_format=True)
    return path


WRITERS = [as_nifti, as_turned_nifti, as_nrrd, as_z_stack, as_dicom]


@pytest.mark.parametrize("write", WRITERS)
def test_the_voxels_are_those_that_were_stored(tmp_path, write):
    np.testing.assert_allclose(
        1000 * volumes.read(write(tmp_path / "v", voxels()), WHOLE)[..., 0], voxels(), atol=0.01
    )


@pytest.mark.parametrize("write", WRITERS)
def test_a_ball_in_thick_slices_is_round(tmp_path, write):
    z, y, x = np.ogrid[-22.5:24:3, -23.5:24, -23.5:24]
    ball = volumes.read(
        write(tmp_path / "v", 1000 * (z**2 + y**2 + x**2 < 15**2).astype(np.uint16), 3.0), WHOLE
    )
    spreads = np.argwhere(ball[..., 0] > 0.5).std(axis=0)
    assert np.ptp(spreads) < 0.04 * spreads.mean()


@pytest.mark.parametrize("write", [*WRITERS, lambda path, values: np.save(path, values.astype(np.uint8))])
def test_class_folders_of_volumes_give_a_sample_each(tmp_path, write):
    for seed, name in enumerate(("ash", "birch", "cedar", "elm", "fir", "oak")):
        (tmp_path / "ab"[seed % 2]).mkdir(exist_ok=True)
        write(tmp_path / "ab"[seed % 2] / name, voxels(seed))
    checked = surveyed(tmp_path, split={"folds": 3})
    assert (checked.kind, checked.problems) == ("volumes", [])
    assert [finding.shape for finding in checked.findings.values()] == [(10, 12, 14)] * 6


def test_two_series_in_one_folder_are_not_mixed(tmp_path):
    as_dicom(tmp_path / "v", voxels())
    for file in as_dicom(tmp_path / "other", voxels(1)).iterdir():
        file.rename(tmp_path / "v" / f"other{file.name}")
    with pytest.raises(InputError, match="several DICOM series"):
        volumes.read(tmp_path / "v", WHOLE)


def test_a_real_scan_is_turned_as_nibabel_turns_it(real_data):
    path = real_data.parent / "formats/lab/anatomical.nii"
    upright = nibabel.as_closest_canonical(nibabel.load(path)).get_fdata()[::-1, ::-1].T
    low, high = upright.min(), upright.max()
    read = volumes.read(path, ImageSettings(range=(low, high)))[..., 0]
    np.testing.assert_allclose(read, (upright - low) / (high - low), atol=1e-5)
