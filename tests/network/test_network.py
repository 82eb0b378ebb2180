"""The network in numpy, against independent answers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage, special

from segment.multiscale.planes import PLANES
from segment.multiscale.revision import trained_weights
from segment.network.inference import padded, predict
from segment.network.unet import UNet


def random_planes(shape):
    return np.random.default_rng(0).normal(0, 0.5, (*shape, PLANES)).astype(np.float32)


def plain_convolution(name, cells, width, size):
    layer = trained_weights()[name].astype(np.float64)
    kernels = layer[:-1].T.reshape(width, size, size, -1)
    middle = cells.shape[-1] // 2  # There the kernel covers all channels.
    sums = [ndimage.correlate(cells[0], kernel, mode="constant")[..., middle] for kernel in kernels]
    return np.stack(sums, axis=-1)[None] + layer[-1]


@pytest.mark.parametrize("shape", [(1, 1), (16, 32), (19, 5)])
def test_it_matches_scipys_convolutions(shape):
    planes = random_planes(shape)
    plain = UNet(plain_convolution, lambda x: special.softmax(x, -1), lambda x: x.clip(0))
    wanted = plain(padded(planes)[None].astype(np.float64))[0, : shape[0], : shape[1]]
    assert_allclose(predict(trained_weights(), planes), wanted, atol=2e-3)


def test_it_matches_the_layers_that_are_trained():
    torch = pytest.importorskip("torch")
    from benchmarks.training.layers import Layers

    torch.manual_seed(0)
    layers, planes = Layers(), random_planes((32, 48))
    wanted = layers.network(torch.from_numpy(planes)[None])[0].detach().numpy()
    assert np.abs(wanted - 2 * planes[..., -1]).max() > 0.01
    assert_allclose(predict(layers.weights(), planes), wanted, atol=1e-4)
