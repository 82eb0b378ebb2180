"""DICOM files and series, written by pydicom."""

import gzip

import numpy as np
import pytest

from segment.errors import InputError
from segment.io.labels import encode_labels
from segment.io.photos import photo_pixels, read_photo

_, nibabel, nrrd, pydicom = map(pytest.importorskip, ("SimpleITK", "nibabel", "nrrd", "pydicom"))

STORED = np.random.default_rng(0).integers(0, 3000, (5, 8, 10), dtype=np.uint16)
ACROSS, DOWN = np.array([0.8, 0.6, 0]), np.array([0, 0, -1.0])
STEP, ORIGIN = 2.5 * np.cross(ACROSS, DOWN), np.array([10.0, -20, 30])


def save_slice(path, index, step=STEP, **tags):
    data = pydicom.Dataset()
    data.set_pixel_data(STORED[index], "MONOCHROME2", 16)
    usual = {
        "SOPClassUID": pydicom.uid.CTImageStorage,
        "SeriesInstanceUID": "1.2.3",
        "PatientName": "Doe^Jane",
        "InstanceNumber": 9 - index,
        "PixelSpacing": [0.75, 0.5],
        "SliceThickness": 1,
        "ImageOrientationPatient": [*ACROSS, *DOWN],
        "ImagePositionPatient": (ORIGIN + index * step).round(4).tolist(),
        "RescaleSlope": 1,
        "RescaleIntercept": -1024,
    }
    for key, value in (usual | tags).items():
        setattr(data, key, value)
    data.save_as(path, enforce_file_format=True)
    return path


def save_series(folder, step=STEP):
    for index, name in enumerate(["IM3", "1.2.840.77", "b.dcm", "IM1", "a.IMA"]):
        save_slice(folder / name, index, step)
    return folder


def test_one_file_in_hounsfield_units(tmp_path):
    photo = read_photo(save_slice(tmp_path / "IM1", 2))
    np.testing.assert_array_equal(photo.pixels, STORED[2].astype(np.int16) - 1024, strict=True)
    assert (photo.spacing, photo.unit) == ((0.75, 0.5), "mm")
    content = gzip.decompress(encode_labels(np.ones((8, 10), np.uint8), photo)[1])
    labels = nibabel.Nifti1Image.from_bytes(content)
    assert labels.shape == (10, 8, 1)
    np.testing.assert_allclose(labels.affine[:3, 3] * (-1, -1, 1), ORIGIN + 2 * STEP)


def test_a_series_is_ordered_in_space_and_its_labels_lie_on_it(tmp_path):
    save_series(tmp_path)
    save_slice(tmp_path / "IM1", 3, RescaleSlope=0.25)
    save_slice(tmp_path / "scout", 0, ImageOrientationPatient=[1, 0, 0, 0, 1, 0])
    save_slice(tmp_path / "report", 0, SOPClassUID=pydicom.uid.BasicTextSRStorage)
    (tmp_path / "README").write_text("Burnt on Monday")
    photo = read_photo(tmp_path)
    np.testing.assert_array_equal(photo.pixels, (STORED.T * (1, 1, 1, 0.25, 1)).T - 1024)
    assert (photo.spacing, photo_pixels(tmp_path)) == ((2.5, 0.75, 0.5), STORED.size)
    suffix, content = encode_labels(STORED, photo)
    assert suffix == "nii.gz" and b"Doe" not in gzip.decompress(content)
    labels = nibabel.Nifti1Image.from_bytes(gzip.decompress(content))
    np.testing.assert_array_equal(np.asarray(labels.dataobj).T, STORED, strict=True)
    for affine in (labels.get_sform(), labels.get_qform()):
        steps = affine[:3].T * (-1, -1, 1)
        np.testing.assert_allclose(steps, [0.5 * ACROSS, 0.75 * DOWN, STEP, ORIGIN], atol=1e-4)


def test_a_tilted_gantry_gives_nrrd(tmp_path):
    tilted = STEP + 0.5 * DOWN
    suffix, content = encode_labels(STORED, read_photo(save_series(tmp_path, tilted)))
    (tmp_path / f"labels.{suffix}").write_bytes(content)
    labels, header = nrrd.read(str(tmp_path / "labels.nrrd"))
    np.testing.assert_array_equal(labels.T, STORED)
    np.testing.assert_allclose(header["space directions"], [0.5 * ACROSS, 0.75 * DOWN, tilted])
    np.testing.assert_allclose(header["space origin"], ORIGIN)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "b.dcm").unlink(), "unevenly spaced"),
        (lambda folder: save_slice(folder / "again", 1), "in one place"),
        (lambda folder: (folder / "IM3").write_bytes(bytes(128) + b"DICM"), "IM3: .*incomplete"),
        (
            lambda folder: [
                save_slice(folder / f"T{z}", z, SeriesInstanceUID="1.9") for z in (0, 1)
            ],
            "several DICOM series",
        ),
    ],
)
def test_a_series_that_is_no_single_volume_is_refused(tmp_path, spoil, cause):
    spoil(save_series(tmp_path))
    with pytest.raises(InputError, match=cause):
        read_photo(tmp_path)
