"""What each network is to lower. Tensors are (batch, rows, columns), but for the outputs."""

from functools import partial

import torch
from torch.nn import functional

from segment.graph.outlines import outline_logits

_ON_OUTLINE, _UNLABELLED = 3.0, 0.4


def of_outlines(outputs: torch.Tensor, inside: torch.Tensor, regions: torch.Tensor) -> torch.Tensor:
    """Cross-entropy on the edges. Region 0 counts less, since it may hide outlines."""
    losses = []
    for axis in (0, 1):
        length = regions.shape[axis + 1] - 1
        first, second = (
            partial(torch.narrow, dim=axis + 1, start=n, length=length) for n in (0, 1)
        )
        crossed = first(regions) != second(regions)
        weights = torch.where(crossed, _ON_OUTLINE, torch.where(first(regions) > 0, 1, _UNLABELLED))
        logits = outline_logits(first(outputs[..., axis]), second(outputs[..., axis]))
        losses.append(
            functional.binary_cross_entropy_with_logits(
                logits, crossed.float(), weights * second(inside)
            )
        )
    return 2.5 * sum(losses)


def of_masks(outputs: torch.Tensor, inside: torch.Tensor, shares: torch.Tensor) -> torch.Tensor:
    """Soft IoU and cross-entropy, between the cells too, so that outlines interpolate well."""
    rows, columns = (
        functional.interpolate(torch.eye(length)[None], scale_factor=2, mode="linear")[0]
        for length in inside.shape[1:]
    )
    logits, inside = (rows.T @ grid @ columns for grid in (outputs[..., 0], inside))
    found, truth, total = logits.sigmoid() * inside, shares / 255, partial(torch.sum, dim=(1, 2))
    shared = total(found * truth)
    iou = (shared + 1) / (total(found) + total(truth) - shared + 1)
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, inside, reduction="none")
    return (1 - iou + 0.5 * total(entropy) / (total(truth) + 8000)).mean()
