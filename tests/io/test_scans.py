"""NIfTI and NRRD. Each is checked with a library other than the one that reads it for us."""

import gzip
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.spatial.transform import Rotation

from segment.cli import main
from segment.errors import InputError, SegmentError
from segment.io.labels import encode_labels
from segment.io.photos import decode_beside, photo_pixels, read_photo

itk, nibabel, nrrd = map(pytest.importorskip, ("SimpleITK", "nibabel", "nrrd"))

VOLUME = np.random.default_rng(0).integers(-900, 900, (6, 10, 12), dtype=np.int16)
LABELS = np.zeros(VOLUME.shape, np.uint8)
LABELS[1:3, 2:5, 3:9], LABELS[4, 7, 2:11] = 1, 2
OBLIQUE = np.eye(4)
OBLIQUE[:3, :3] = Rotation.from_rotvec((0.3, -0.2, 0.5)).as_matrix() * (-0.5, 0.75, 3)
OBLIQUE[:3, 3] = 12, -34, 56


def save(path, array, affine=OBLIQUE, **fields):
    """`array` is (Z, Y, X), with any layers last, and `affine` leads to RAS coordinates."""
    if path.suffix == ".nrrd":
        directions = np.vstack([np.full((array.ndim - 3, 3), np.nan), affine[:3, :3].T])
        header = {"space": "right-anterior-superior", "space directions": directions}
        header |= {"space origin": affine[:3, 3], "kinds": ["list", *["domain"] * 3][-array.ndim :]}
        nrrd.write(str(path), array.T, header | fields)
    else:
        image = nibabel.Nifti1Image(array.T, affine)
        for key, value in fields.items():
            image.header[key] = value
        nibabel.save(image, path)
    return path


def write_labels(path, labels=LABELS):
    suffix, content = encode_labels(labels, read_photo(path))
    target = path.with_name(f"labels.{suffix}")
    target.write_bytes(content)
    return target


def grid(step=(1, 1, 1), start=(0, 0, 0)):
    """The affine of a grid whose voxel (x, y, z) is the scan's start + step × (x, y, z)."""
    return OBLIQUE @ nibabel.affines.from_matvec(np.diag(step).astype(float), start)


@pytest.mark.parametrize("name", ["scan.nii", "scan.nii.gz", "scan.nrrd"])
def test_labels_lie_on_an_oblique_scan_and_name_no_patient(tmp_path, name):
    private = {"content" if name.endswith("nrrd") else "descrip": "Jane Doe"}
    path = save(tmp_path / name, VOLUME, **private)
    photo = read_photo(path)
    np.testing.assert_array_equal(photo.pixels, VOLUME, strict=True)
    assert (photo.spacing, photo.unit, photo_pixels(path)) == ((3, 0.75, 0.5), "mm", VOLUME.size)
    target = write_labels(path)
    assert target.name == ("labels.nrrd" if name.endswith("nrrd") else "labels.nii.gz")
    scan, labels = itk.ReadImage(path), itk.ReadImage(target)
    np.testing.assert_array_equal(itk.GetArrayFromImage(labels), LABELS, strict=True)
    for aspect in ("GetOrigin", "GetDirection", "GetSpacing"):
        assert getattr(labels, aspect)() == getattr(scan, aspect)()
    content = target.read_bytes()
    assert b"Doe" not in (gzip.decompress(content) if target.suffix == ".gz" else content)
    assert encode_labels(LABELS, photo)[1] == content


@pytest.mark.parametrize("version", ["Nifti1Image", "Nifti2Image"])
def test_both_affines_of_a_registered_scan_are_kept(tmp_path, version):
    sheared = OBLIQUE + np.diag([0.2, 0, 0], k=1)
    image = getattr(nibabel, version)(VOLUME.T.astype(">i2"), None)
    image.set_qform(OBLIQUE, "scanner")
    image.set_sform(sheared, "mni")
    nibabel.save(image, tmp_path / "scan.nii.gz")
    labels = nibabel.load(write_labels(tmp_path / "scan.nii.gz"))
    np.testing.assert_allclose(labels.get_sform(), sheared, atol=1e-5)
    np.testing.assert_allclose(labels.get_qform(), OBLIQUE, atol=1e-5)
    assert (labels.header["qform_code"], labels.header["sform_code"]) == (1, 4)
    photo = read_photo(tmp_path / "scan.nii.gz")
    for affine in (sheared, OBLIQUE, np.eye(4)):
        marks = decode_beside(save(tmp_path / "marks.nii", LABELS, affine), photo, 0)
        np.testing.assert_array_equal(marks.pixels, LABELS)


def test_values_are_rescaled(tmp_path):
    path = save(tmp_path / "scan.nii", VOLUME, scl_slope=0.5, scl_inter=-10)
    expected = VOLUME * np.float32(0.5) - 10
    np.testing.assert_array_equal(read_photo(path).pixels, expected, strict=True)


@pytest.mark.parametrize("name", ["flat.nii.gz", "flat.nrrd"])
@pytest.mark.parametrize("shape", [(10, 12), (1, 10, 12), (10, 12, 3)], ids=str)
def test_flat_scans(tmp_path, name, shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    scan = itk.GetImageFromArray(pixels, isVector=shape[-1] == 3)
    scan.SetSpacing((0.5, 0.25, 2)[: scan.GetDimension()])
    scan.SetOrigin((1, 2, 3)[: scan.GetDimension()])
    itk.WriteImage(scan, tmp_path / name)
    photo = read_photo(tmp_path / name)
    np.testing.assert_array_equal(photo.pixels, pixels.squeeze())
    assert (photo.shape, photo.spacing) == ((10, 12), (0.25, 0.5))
    labels = itk.ReadImage(write_labels(tmp_path / name, LABELS[1]))
    for aspect in ("GetSize", "GetOrigin", "GetSpacing"):
        assert getattr(labels, aspect)()[: scan.GetDimension()] == getattr(scan, aspect)()


def test_a_fourth_axis_must_be_named(tmp_path):
    path = save(tmp_path / "scan.nii", np.stack([VOLUME, -VOLUME]))
    with pytest.raises(InputError, match=r"2 volumes.*CZYX"):
        read_photo(path)
    np.testing.assert_array_equal(read_photo(path, "CZYX", ["2"]).pixels, -VOLUME)


@pytest.mark.parametrize("name", ["marks.nii.gz", "marks.nrrd"])
def test_marks_are_placed_by_their_geometry(tmp_path, name):
    photo = read_photo(save(tmp_path / "scan.nii.gz", VOLUME))
    thin = np.zeros((18, 10, 12), np.uint8)
    thin[::3] = LABELS  # Only on fine slices that miss the centres of the scan's.
    cases = {
        "cropped": (LABELS[1:5, 2:8, 2:], grid(start=(2, 2, 1))),
        "mirrored": (LABELS[::-1, :, ::-1], grid((-1, 1, -1), (11, 0, 5))),
        "turned": (LABELS.transpose(2, 0, 1), OBLIQUE[:, [1, 2, 0, 3]]),
        "finer": (thin, grid((1, 1, 1 / 3), (0, 0, -1 / 3))),
    }
    for case, (array, affine) in cases.items():
        placed = decode_beside(save(tmp_path / name, array, affine), photo, 0)
        np.testing.assert_array_equal(placed.pixels, LABELS, case)
    coarse = save(tmp_path / name, LABELS[..., ::2], grid((2, 1, 1), (0.5, 0, 0)))
    np.testing.assert_array_equal(
        decode_beside(coarse, photo).pixels, LABELS[..., ::2].repeat(2, 2)
    )
    with pytest.raises(InputError, match="outside the image"):
        decode_beside(save(tmp_path / name, LABELS, grid(start=(0, 0, 50))), photo, 0)


@pytest.mark.parametrize("old", [False, True], ids=["Slicer 5", "Slicer 4.10"])
def test_slicers_layers_become_named_labels(tmp_path, old):
    photo = read_photo(save(tmp_path / "scan.nrrd", VOLUME))
    expected = LABELS.copy()
    expected[1, 3, 4:6] = 3
    masks = [expected == 3, LABELS == 1, LABELS == 2]
    layers = masks if old else [masks[0] * 3, masks[1] * 3 + masks[2] * 7]
    fields = {"Segment0_Color": "1 0.5 0"}
    for index, name in enumerate(["lesion", "liver", "background"]):
        fields[f"Segment{index}_Name"] = name
        if not old:
            fields[f"Segment{index}_Layer"] = "011"[index]
            fields[f"Segment{index}_LabelValue"] = "337"[index]
    cropped = np.stack(layers, axis=-1).astype(np.uint8)[1:5, 2:]
    marks = save(tmp_path / "scan.seg.nrrd", cropped, grid(start=(0, 2, 1)), **fields)
    raster = decode_beside(marks, photo, 0)
    values = {name: value for value, name in raster.segment_names.items()}
    table = np.array([0, values["liver"], values["background"], values["lesion"]])
    np.testing.assert_array_equal(raster.pixels, table[expected])
    assert table.tolist() == ([0, 2, 3, 1] if old else [0, 1, 7, 3])
    assert raster.segment_colors == {values["lesion"]: (255, 128, 0)}


@pytest.mark.parametrize("name", ["scan.nii", "scan.nii.gz", "scan.nrrd"])
def test_a_cut_scan_and_a_missing_extra_are_named(tmp_path, monkeypatch, capfd, name):
    path = save(tmp_path / name, VOLUME)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match=r"truncated[^\n]*$"):
        read_photo(path)
    assert capfd.readouterr() == ("", "")
    monkeypatch.setitem(sys.modules, "nibabel", None)
    monkeypatch.setitem(sys.modules, "SimpleITK", None)
    with pytest.raises(SegmentError, match="needs the medical extra"):
        read_photo(path)


def test_a_huge_scan_and_a_detached_header_are_refused(tmp_path):
    header = nibabel.Nifti1Image(VOLUME, OBLIQUE).header
    header.set_data_shape((2000,) * 3)
    (tmp_path / "huge.nii").write_bytes(header.binaryblock + bytes(99))
    start = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2000 2000 2000\nencoding: raw\n"
    (tmp_path / "huge.nrrd").write_text(f"{start}\n")
    (tmp_path / "a.nhdr").write_text(f"{start}data file: a.raw\n")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="limit" if "huge" in path.name else "another file"):
            read_photo(path)


def test_a_batch_of_scans_gives_labels_beside_them_and_is_then_up_to_date(tmp_path):
    organ = np.zeros((12, 30, 30), np.uint8)
    organ[3:9, 8:22, 8:22] = 1
    marks = np.zeros_like(organ)
    marks[6, 15, 10:20], marks[6, 2, 2:28] = 1, 2
    save(tmp_path / "scan.nii.gz", organ * np.int16(500))
    save(
        tmp_path / "scan.seg.nrrd",
        marks[6:7],
        grid(start=(0, 0, 6)),
        Segment0_Name="organ",
        Segment1_Name="background",
        Segment1_LabelValue="2",
    )
    for status in ("1 done", "1 up to date"):
        result = CliRunner().invoke(main, ["batch", str(tmp_path), "-o", str(tmp_path), "--jobs=1"])
        assert result.exit_code == 0 and f"Images: {status}\n" in result.output, result.output
    labels = itk.GetArrayFromImage(itk.ReadImage(tmp_path / "scan.labels.nii.gz"))
    np.testing.assert_array_equal(labels, 2 - organ)
