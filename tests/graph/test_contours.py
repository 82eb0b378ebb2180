"""The paper's method, on its graph of intervening contours."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage

from segment import InputError, segment_image
from segment.graph.contours import contour_graph
from segment.spectral import eigensolver
from tests.scenes import ball, disc_scene, photo_of, two_labels, worst_overlap
from tests.spectral.reference import cosine, dense_pencil, finite_eigenpairs


def graph_of(grey):
    return contour_graph(grey[..., None].astype(np.float32), np.ones(grey.shape, bool))


def test_a_contour_between_two_pixels_cuts_their_link():
    sides = np.indices((30, 60))[1] // 30
    weights = graph_of(sides)
    edges = weights.tocoo()
    across = sides.flat[edges.row] != sides.flat[edges.col]
    far = (edges.row % 60 < 15) & (edges.col % 60 < 15)
    assert edges.data[across].max() < 1e-4
    assert edges.data[far].min() > 0.99
    assert (weights != weights.T).nnz == 0
    assert (weights.diagonal() == 1).all()


def dotted_disc():
    grey = ball((26, 34), (13, 15), 8) + 0.05 * np.random.default_rng(0).random((26, 34))
    marks = np.zeros(grey.shape, int)
    marks[[12, 15], [14, 17]], marks[[2, 23], [3, 30]] = 1, 2
    return grey, marks


def test_the_result_is_the_sign_of_the_published_pencils_first_vector():
    grey, marks = dotted_disc()
    values, vectors = finite_eigenpairs(*dense_pencil(graph_of(grey), marks.ravel()), 1)
    result = segment_image(grey, marks, method="paper")
    first = vectors.reshape(grey.shape)
    assert_allclose(result.eigenvalues, values, rtol=1e-3)
    assert cosine(result.indicator.ravel(), first.ravel()) > 0.9999
    assert ((result.labels == 1) == (first * first[12, 14] > 0)).all()


@pytest.mark.parametrize("count", [2, 3, 4])
def test_panel_d_follows_the_authors_code(count):
    grey, marks = dotted_disc()
    grey[:13] = np.random.default_rng(1).random((13, 34))  # Spoils the outline, for shading.
    marks[[2, 23], [30, 3]] = min(count, 3), count
    together, apart = dense_pencil(graph_of(grey), marks.ravel())
    vectors = finite_eigenpairs(together, apart, max(2, count - 1))[1]
    vectors /= np.sqrt(np.diag(vectors.T @ (together + 1e-3 * apart) @ vectors))
    vectors[:, -1] /= np.linalg.norm(vectors[:, -1])
    wanted = vectors[:, 0] / np.linalg.norm(vectors, axis=1)
    result = segment_image(grey, marks, method="paper", tol=1e-6)
    grey[:] = 0  # What the caller does to the array later must not show.
    found = pickle.loads(pickle.dumps(result)).renormalized.ravel()
    assert_allclose(found, wanted * np.sign(wanted @ found), atol=0.02)
    assert abs(found).min() < 0.9


def test_the_second_vector_waits_until_panel_d_is_read_and_cannot_fail_it(monkeypatch):
    def broken(*_, **__):
        calls.append(None)
        raise np.linalg.LinAlgError

    calls, (grey, marks) = [], dotted_disc()
    result = segment_image(grey, marks, method="paper")
    monkeypatch.setattr(eigensolver, "lobpcg", broken)
    assert_allclose(result.renormalized, np.where(result.labels == 1, 1, -1))
    assert len(calls) == 1


def test_one_point_on_each_of_two_segments_leaves_panel_d_unshaded():
    grey, marks = dotted_disc()
    marks[15:] = 0
    result = segment_image(grey, marks, method="paper")
    assert_allclose(result.renormalized, np.where(result.labels == 1, 1, -1))


def test_a_segment_without_marks_is_refused():
    with pytest.raises(InputError, match="every segment"):
        segment_image(dotted_disc()[0], boxes=[(5, 3, 25, 23)], method="paper")


@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_few_points_find_each_region(count):
    truth = np.ones((90, 160), np.uint8)
    marks = np.zeros_like(truth)
    marks[[5, 84], [8, 150]] = 1
    for label, column in zip(range(2, count + 1), (30, 80, 130), strict=False):
        truth[ball(truth.shape, (45, column), 20)] = label
        marks[[40, 50], column] = label
    grey = photo_of(truth, 4, np.array([0, 30, 220, 160, 190]))
    result = segment_image(grey, marks, method="paper")
    assert worst_overlap(result.labels, truth) > 0.9
    assert result.iterations <= 30


def test_renormalizing_sharpens_a_graded_indicator():
    truth = two_labels(ball((80, 120), (40, 20), 45))
    marks = np.zeros_like(truth)
    marks[[30, 50], 15], marks[[30, 50], 105] = 1, 2
    grey = ndimage.gaussian_filter(truth + np.random.default_rng(0).normal(0, 6, truth.shape), 2)
    result = segment_image(grey, marks, method="paper")
    plain, sharp = (abs(field) for field in (result.indicator, result.renormalized))
    assert np.median(sharp) / sharp.max() > np.median(plain) / plain.max()


def test_only_the_grey_image_counts():
    photo, marks, _ = disc_scene((60, 80))
    colour = segment_image(photo, marks, method="paper")
    grey = segment_image(photo @ [0.2989, 0.587, 0.114], marks, method="paper")
    assert_allclose(colour.eigenvalues, grey.eigenvalues, rtol=1e-3)
