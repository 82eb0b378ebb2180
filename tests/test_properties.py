"""What holds for every input, on generated pictures and graphs."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components

from segment import cluster_graph, segment_image
from tests.spectral.reference import dense_pencil, finite_eigenpairs

repeatable = settings(derandomize=True, database=None, deadline=None, max_examples=20)
randoms = st.integers(0, 1000).map(np.random.default_rng)
flat_shapes = st.tuples(st.integers(1, 50), st.integers(5, 50))
# The second kind is large enough to be solved coarse to fine, and the third is a volume.
shapes = (
    flat_shapes
    | st.tuples(st.integers(140, 190), st.integers(160, 220))
    | st.tuples(st.integers(1, 6), st.integers(1, 20), st.integers(5, 20))
)


@st.composite
def marks_of(draw, shape):
    """Two to five labels, on one pixel each or scattered over some or all."""
    random, count = draw(randoms), draw(st.integers(2, 5))
    marks = random.integers(1, count + 1, shape)
    marks *= random.random(shape) < draw(st.sampled_from([0, 0.01, 0.3, 1]))
    marks.flat[random.choice(marks.size, count, replace=False)] = np.arange(count) + 1
    return marks


@st.composite
def pictures(draw, shapes):
    """Noise or blobs, in one, two or many shades, with marks."""
    shape, channels = draw(shapes), draw(st.sampled_from([1, 2, 3, 5]))
    noise = draw(randoms).standard_normal((*shape, channels))
    field = ndimage.gaussian_filter(noise, draw(st.sampled_from([0, 4])), axes=range(len(shape)))
    shades = draw(st.sampled_from([256, 2, 1]))
    image = np.round((field - field.min()) / np.ptp(field) * (shades - 1)).astype(np.uint8)
    return image, draw(marks_of(shape))


@st.composite
def graphs(draw, connected):
    size, random = draw(st.integers(5, 80)), draw(randoms)
    weights = 10 ** -random.uniform(0, draw(st.sampled_from([0, 1, 4])), (size, size))
    kept = random.random((size, size)) < draw(st.sampled_from([0.02, 0.1, 1]))
    upper = np.triu(weights * (kept | np.eye(size, k=1, dtype=bool) * connected), 1)
    scale = 10.0 ** draw(st.integers(-6, 4))
    return sparse.csr_array(scale * (upper + upper.T)), draw(marks_of((size,)))


def assert_respects(result, marks):
    assert_array_equal(result.labels[marks > 0], marks[marks > 0])
    assert set(np.unique(result.labels)) == set(np.unique(marks)) - {0}
    assert result.indicator.shape == marks.shape
    assert np.isfinite(result.indicator).all() and np.isfinite(result.renormalized).all()
    assert (np.diff(result.eigenvalues, prepend=0) >= 0).all()


@repeatable
@given(pictures(shapes))
def test_every_marked_pixel_keeps_its_label_and_every_other_gets_one(picture):
    assert_respects(segment_image(*picture), picture[1])


@repeatable
@given(pictures(flat_shapes))
def test_the_same_holds_for_the_papers_method(picture):
    assert_respects(segment_image(*picture, method="paper"), picture[1])


@repeatable
@given(pictures(shapes), randoms, st.sampled_from([0.3, 0.6, 0.95]))
def test_exactly_the_marked_islands_of_a_region_are_labelled(picture, random, share):
    image, marks = picture
    roi = (random.random(marks.shape) < share) | (marks > 0)
    reached = ndimage.binary_propagation(marks > 0, np.ones((3,) * marks.ndim), roi)
    labels = segment_image(image, marks, roi=roi).labels
    assert_array_equal(labels != 0, reached)
    assert_array_equal(labels[marks > 0], marks[marks > 0])


@repeatable
@given(pictures(flat_shapes), st.integers(2, 5))
def test_without_marks_there_are_as_many_segments_as_asked_for(picture, count):
    labels = segment_image(picture[0], segments=count).labels
    assert_array_equal(np.unique(labels), np.arange(count) + 1)


@repeatable
@given(graphs(connected=True))
def test_any_connected_graph_has_the_dense_solvers_eigenvalues(graph):
    weights, marks = graph
    result = cluster_graph(weights, marks)
    wanted = finite_eigenpairs(*dense_pencil(weights, marks), marks.max() - 1)[0]
    assert_allclose(result.eigenvalues, wanted, rtol=1e-3)
    assert_respects(result, marks)


@repeatable
@given(graphs(connected=False))
def test_exactly_the_vertices_with_a_path_to_a_mark_are_labelled(graph):
    weights, marks = graph
    pieces = connected_components(weights)[1]
    labels = cluster_graph(weights, marks).labels
    assert_array_equal(labels != 0, np.isin(pieces, pieces[marks > 0]))
    assert_array_equal(labels[marks > 0], marks[marks > 0])
