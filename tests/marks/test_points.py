"""Marks given as points."""

import numpy as np
import pytest
from scipy.io import savemat

from segment.errors import InputError
from segment.io.photos import Photo
from segment.marks.reading import read_marks
from segment.prompts import Box, Segment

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
        "index,axis-0,axis-1,axis-2,label\n0,0,4,3,1\n1,0,10,25,2\n",
        "x,y,class\n3,4,cat\n25,10,Background\n",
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


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n3,4\n25,10",
        "index,axis-0,axis-1\n0.0,4.2,3.1\n1.0,10,25",
        "index,axis-0,axis-1,axis-2\n0,7,4,3\n1,8,10,25",
    ],
)
def test_points_without_labels_mark_the_object(read, text):
    marks = read(text)
    assert marked(marks) == {(4, 3): 1, (10, 25): 1}
    assert marks.prompts.segments == (Segment(1, "object"), Segment(2, "background"))


def test_a_column_that_may_hold_the_labels_is_not_ignored(read):
    with pytest.raises(InputError, match="give that name to 'kind'"):
        read("x,y,kind\n3,4,1\n25,10,2")


def test_names_are_classes(read):
    marks = read("x,y,label\n1,1,dog\n2,2,background\n3,3,cat\n4,4,dog")
    assert marked(marks) == {(1, 1): 1, (2, 2): 2, (3, 3): 3, (4, 4): 1}
    assert [(s.name, s.role) for s in marks.prompts.segments] == [
        ("dog", "object"),
        (None, "background"),
        ("cat", "object"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "x,y,w,h,label\n3,4,10,5,cat\n20,10,15,8,cat",
        "filename,width,height,class,xmin,ymin,xmax,ymax\na,30,20,cat,3,4,13,9\na,30,20,cat,20,10,30,18",
        "x0;y0;x1;y1;name\n3;4;13;9;cat\n20;10;30;18;cat",
        "x1,y1,x2,y2,label\n3,4,13,9,cat\n20,10,30,18,cat",
    ],
)
def test_each_box_is_an_object(read, text):
    prompts = read(text).prompts
    assert prompts.boxes == (Box(1, (4, 3), (9, 13)), Box(3, (10, 20), (18, 30)))
    assert [s.name for s in prompts.segments if s.role == "object"] == ["cat", "cat"]
    assert (prompts.background, prompts.points) == (2, ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y,w,h\n3,4,0,5", "row 2 .* is no box"),
        ("x,y,w,h\n40,4,5,5", "row 2 .* is no box"),
        ("x,y,w,h\n0.5,0.5,0.2,0.3", "in pixels"),
        ("file,x,y,w,h\na,3,4,5,5\nb,3,4,5,5", "several images"),
    ],
)
def test_bad_boxes_are_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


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
        ('1.234,"10,5",2', "row 3 .* reads two ways"),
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
