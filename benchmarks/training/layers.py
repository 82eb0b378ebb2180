"""A network's layers in torch, and how they are updated."""

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from segment.network.unet import UNet
from segment.parameters.networks import Layout, Weights

# Layers that add to a sum start small, so that the first outputs are the last planes.
_GAINS = {"down": 0.85, "keys": 1.2, "values": 1.2, "out": 0.03}
_ADDING_GAIN = 0.35


class Layers:
    """Those that `start` lacks are made when they are first used."""

    def __init__(self, layout: Layout, start: Weights) -> None:
        self._kernels, self._biases = (
            {name: torch.tensor(w[part].T.copy(), requires_grad=True) for name, w in start.items()}
            for part in (slice(-1), -1)
        )
        self.network = UNet(
            layout, self.convolve, lambda x: x.clamp(-30, 30).softmax(-1), torch.relu
        )
        self.network(torch.zeros(1, layout.multiple, layout.multiple, layout.planes))

    def convolve(self, name: str, cells: torch.Tensor, width: int, size: int) -> torch.Tensor:
        if name not in self._kernels:
            inputs, gain = size**2 * cells.shape[-1], _GAINS.get(name.rstrip("0123"), _ADDING_GAIN)
            self._kernels[name] = (gain / inputs**0.5 * torch.randn(width, inputs)).requires_grad_()
            self._biases[name] = torch.zeros(width, requires_grad=True)
        kernel, bias = self._kernels[name].to(cells.dtype), self._biases[name].to(cells.dtype)
        kernel = kernel.view(width, size, size, -1).movedim(-1, 1)
        return functional.conv2d(cells.movedim(-1, 1), kernel, bias, 1, size // 2).movedim(1, -1)

    def optimizers(self) -> list[torch.optim.Optimizer]:
        hidden = [kernel for name, kernel in self._kernels.items() if name != "out"]
        rest = [self._kernels["out"], *self._biases.values()]
        return [
            torch.optim.Muon(hidden, lr=0.006, weight_decay=0.04, momentum=0.93),
            torch.optim.AdamW(rest, lr=0.002, betas=(0.9, 0.98), weight_decay=0),
        ]

    def step(self, optimizers: list[torch.optim.Optimizer], share_of_rate: float) -> None:
        torch.nn.utils.clip_grad_norm_([*self._kernels.values(), *self._biases.values()], 1)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = share_of_rate * optimizer.defaults["lr"]
            optimizer.step()
            optimizer.zero_grad()

    def weights(self) -> Weights:
        return {
            name: torch.vstack([kernel.T, self._biases[name]]).detach().numpy()
            for name, kernel in self._kernels.items()
        }

    def save(self, path: Path) -> None:
        draft = path.with_suffix(".draft.npz")  # The other process may be reading.
        np.savez(draft, **{name: w.astype(np.float16, "C") for name, w in self.weights().items()})
        draft.replace(path)
