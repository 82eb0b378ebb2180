"""Records transformers' SAM 2.1 as one TorchScript module, which then runs without transformers.

Importing transformers takes longer than encoding a photo, and `torch.export.load` imports the
compiler, so TorchScript is the one form that starts quickly.
"""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.overrides import TorchFunctionMode
from transformers import AttentionInterface, Sam2Config, Sam2Model

from segment.errors import InputError

_PARTS = "vision_config", "prompt_encoder_config", "mask_decoder_config"
_QUERIES_AT_ONCE = 256


def trace(folder: Path, side: int, device: torch.device, dtype: torch.dtype) -> Any:
    """A module with `encode`, `decode` and `revise`, for pictures of `side` × `side` pixels."""
    model = _read_model(folder).to(device).eval().requires_grad_(False)
    # The prompt encoder stays in float32: bfloat16 would move a point by several pixels.
    for part in (model.vision_encoder, model.mask_decoder):
        part.to(dtype)
    if dtype == torch.bfloat16:
        AttentionInterface.register("segment_blocks", _attention_in_blocks)
        model.vision_encoder.backbone.config._attn_implementation = "segment_blocks"
    decoder = model.mask_decoder
    # It makes four masks for a query, and no argument returns them all.
    decoder.dynamic_multimask_via_stability = True
    decoder._dynamic_multimask_via_stability = lambda masks, scores: (masks, scores)
    positions = model.get_image_wide_positional_embeddings().to(dtype)

    def decode(levels: list[Tensor], points: Tensor, kinds: Tensor, mask: Tensor | None) -> Tensor:
        sparse, dense = (part.to(dtype) for part in model.prompt_encoder(points, kinds, None, mask))
        with _RepeatsAsViews():
            return decoder(levels[2], positions, sparse, dense, False, levels[:2])[0][0].float()

    class Stages(torch.nn.Module):
        def encode(self, pixels: Tensor) -> tuple[Tensor, ...]:
            return tuple(level.to(dtype) for level in model.get_image_embeddings(pixels))

        def decode(self, *inputs: Tensor) -> Tensor:
            return decode(list(inputs[:3]), inputs[3], inputs[4], None)

        def revise(self, *inputs: Tensor) -> Tensor:
            return decode(list(inputs[:3]), *inputs[3:])

    pixels = torch.zeros(1, side, side, 3, device=device).permute(0, 3, 1, 2)
    points = torch.zeros(1, 2, 3, 2, device=device)
    query = (*Stages().encode(pixels), points, points[..., 0].long())
    mask = torch.zeros(1, 1, side // 4, side // 4, device=device)
    inputs = {"encode": (pixels,), "decode": query, "revise": (*query, mask)}
    traced = torch.jit.trace_module(Stages().eval(), inputs, check_trace=False)
    return torch.jit.freeze(traced, preserved_attrs=list(inputs))


def _read_model(folder: Path) -> Sam2Model:
    """Not by `from_pretrained`, which warns that the published files also hold the video parts."""
    wrong = InputError(
        f"The model in {folder} is not SAM 2.1. Leave out --model, or name one such as "
        "facebook/sam2.1-hiera-large."
    )
    try:
        config = json.loads((folder / "config.json").read_bytes())
        weights = load_file(folder / "model.safetensors")
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(
            f"The model in {folder} could not be read. It needs a whole config.json and "
            "model.safetensors."
        ) from error
    try:
        model = Sam2Model(Sam2Config(**{part: config[part] for part in _PARTS}))
        missing = model.load_state_dict(weights, strict=False).missing_keys
    except Exception as error:  # A foreign configuration can fail anywhere in transformers.
        raise wrong from error
    if missing:
        raise wrong
    return model


def _attention_in_blocks(
    _module: Any, query: Tensor, key: Tensor, value: Tensor, scaling: float, **_: Any
) -> tuple[Tensor, None]:
    """On a CPU, torch's fused attention gains nothing from bfloat16, and plain products do."""
    key, value = key.transpose(2, 3).contiguous(), value.contiguous()
    blocks = (query * scaling).split(_QUERIES_AT_ONCE, dim=2)
    return torch.cat(
        [((part @ key).softmax(-1) @ value).transpose(1, 2) for part in blocks], 1
    ), None


class _RepeatsAsViews(TorchFunctionMode):
    """Copying the one photo's features for each query would take a third of the decoder's time."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.repeat_interleave:
            return args[0].expand(args[1], -1, -1, -1)
        return func(*args, **kwargs or {})
