"""The outlines that the network finds, on shapes that are known."""

import numpy as np
from scipy import ndimage

from benchmarks.examples import graph_of
from tests.scenes import ball, photo_of, two_labels


def crossing(graph, mask):
    return graph.edges.differences(graph.from_grid(mask.view(np.int8))) != 0


def test_the_rim_of_a_disc_is_its_only_outline():
    disc = ball((80, 100), (40, 50), 25)
    graph = graph_of(photo_of(two_labels(disc)))
    rim = crossing(graph, disc)
    assert np.median(graph.outlines[rim]) > 0.5
    assert np.quantile(graph.outlines[~rim], 0.95) < 0.05


def test_an_outline_stands_out_more_from_a_texture_than_its_step_does():
    disc = ball((80, 100), (40, 50), 25)
    grain = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=disc.shape), 0.7)
    graph = graph_of(np.where(disc, 0.7, 0.4 + 0.3 * grain))
    rim = crossing(graph, disc)

    def lead(contrast):
        return np.median(contrast[rim]) / np.mean(contrast[~rim])

    plain, outlined = graph.contrast(graph.colors), graph.outline_contrast(graph.colors)
    assert lead(outlined) > 3 * lead(plain)
