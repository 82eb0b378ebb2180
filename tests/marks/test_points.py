"""Marks given as points."""

import numpy as np
import pytest
from scipy.io import savemat

from segment.errors import InputError
from segment.io.photos import Photo
from segment.marks.reading import read_marks

PHOTO = Photo(np.zeros((20, 30), np.uint8), (20, 30))


def marked(marks):
    return {tuple(at): marks.values[marks.array[tuple(at)]] for at in np.argwhere(marks.array)}


@pytest.fixture
def read(tmp_path):
    def read(text, photo=PHOTO):
        (tmp_path / "points.csv").write_text(text, encoding="utf-8", newline="")
        return read_marks(tmp_path / "points.csv", photo)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "x,y,label\n3,4,1\n25,10,2\n",
        "3,4,1\n25,10,2",
        "2.5, 4.2, 1.0\n25, 10, 2\n",
        "3 4  1\n25 10 2\n",
        "\ufeffX;Y;Label\r\n2,5;4,4;1\r\n;;\r\n25;10;2\r\n",
        "2,5;4,4;1\n25;10;2\n",
        'My points\n\n"label"\t"y (px)"\t"x (px)"\tnote\n1\t4\t3\tcat\n2\t10\t25\t\n',
        "x,y,label\npx,px,-\n3,4,1\n# a comment\n25,10,2\n3,4,1\n",
        "# x y label\n3.0e+00 4.0e+00 1.0e+00\n2.5e+01 1.0e+01 2.0e+00\n",
        "#,x,y,label\n1,3,4,1\n2,25,10,2\n",
        "index,axis-0,axis-1,label\n0,4,3,1\n1,10,25,2\n",
    ],
)
def test_tables_as_people_save_them(read, text):
    marks = read(text)
    assert marked(marks) == {(4, 3): 1, (10, 25): 2}
    assert marks.prompts.points


def test_label_0_is_a_background(read):
    marks = read("3,4,1\n25,10,0\n")
    assert marked(marks) == {(4, 3): 1, (10, 25): 0}
    assert (marks.values[marks.object_label], marks.unmarked) == (1, 255)


def test_points_in_a_stack(read):
    stack = Photo(np.zeros((5, 20, 30), np.uint8), (5, 20, 30))
    assert marked(read("x,y,z,label\n3,4,0,1\n25,10,4,2", stack)) == {(0, 4, 3): 1, (4, 10, 25): 2}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("30,10,2", r"row 3 \(30, 10\) is outside the 30×20 image"),
        ("-1,10,2", "row 3 .* is outside"),
        ("#N/A,10,2", "row 3 has '#N/A' as x"),
        ("nan,10,2", "row 3 .* is not a position"),
        ("5,10", "row 3 has '' as label"),
        ("5,10,1.5", "row 3 has the label 1.5"),
        ('"1,234",10,2', "row 3 .* reads two ways"),
        ("3,4,2", "row 2 .* and row 3 .* two labels"),
    ],
)
def test_a_bad_row_is_named(read, row, cause):
    with pytest.raises(InputError, match=rf"points\.csv: .*{cause}"):
        read(f"x,y,label\n3,4,1\n{row}\n")


@pytest.mark.parametrize("text", ["a,b,c\n3,4,1\n5,6,2", "3,4\n5,6,1\n7,8,2"])
def test_unclear_columns_are_refused(read, text):
    with pytest.raises(InputError, match="no columns x, y, label"):
        read(text)


def test_matlab_points_count_from_1(tmp_path):
    cells = np.empty((1, 3), object)
    cells[0] = [np.array([[1, 1], [2.5, 4.4]]), np.empty((0, 0)), np.array([[30, 20]], np.uint16)]
    savemat(tmp_path / "pts.mat", {"pts": cells})
    assert marked(read_marks(tmp_path / "pts.mat", PHOTO)) == {(0, 0): 1, (3, 2): 1, (19, 29): 3}
    savemat(tmp_path / "pts.mat", {"other": 1})
    with pytest.raises(InputError, match="no cell array"):
        read_marks(tmp_path / "pts.mat", PHOTO)
