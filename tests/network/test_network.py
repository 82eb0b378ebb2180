"""The networks in numpy, against independent answers."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage, special

from segment.network.inference import forward, padded, predict
from segment.network.unet import UNet
from segment.parameters.networks import OUTLINES, REVISER, trained

pytestmark = pytest.mark.parametrize("layout", [OUTLINES, REVISER], ids=lambda layout: layout.name)


def random_planes(layout, shape):
    return np.random.default_rng(0).normal(0, 0.5, (*shape, layout.planes)).astype(np.float32)


def plain_convolution(weights, name, cells, width, size):
    layer = weights[name].astype(np.float64)
    kernels = layer[:-1].T.reshape(width, size, size, -1)
    middle = cells.shape[-1] // 2  # There the kernel covers all channels.
    sums = [ndimage.correlate(cells[0], kernel, mode="constant")[..., middle] for kernel in kernels]
    return np.stack(sums, axis=-1)[None] + layer[-1]


@pytest.mark.parametrize("shape", [(1, 1), (16, 32), (19, 5)])
def test_it_matches_scipys_convolutions(layout, shape):
    planes, weights = random_planes(layout, shape), trained(layout)
    convolve = partial(plain_convolution, weights)
    plain = UNet(layout, convolve, lambda x: special.softmax(x, -1), lambda x: x.clip(0))
    wanted = plain(padded(planes, layout.multiple)[None].astype(np.float64))
    assert_allclose(forward(layout, weights, planes), wanted[0, : shape[0], : shape[1]], atol=2e-3)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_mirror_image_gives_the_mirrored_output(layout, axis):
    planes = random_planes(layout, (19, 21))
    mirrored = predict(layout, np.flip(planes, axis))
    assert_allclose(np.flip(mirrored, axis), predict(layout, planes), atol=1e-4)


def test_it_matches_the_layers_that_are_trained(layout):
    torch = pytest.importorskip("torch")
    from benchmarks.training.layers import Layers

    torch.manual_seed(0)
    layers, planes = Layers(layout, {}), random_planes(layout, (32, 48))
    wanted = layers.network(torch.from_numpy(planes)[None])[0].detach().numpy()
    assert np.abs(wanted - 2 * planes[..., -layout.outputs :]).max() > 0.01
    assert_allclose(forward(layout, layers.weights(), planes), wanted, atol=1e-4)
