"""Patch features from DINOv2 (Oquab et al. 2023). The only module that touches torch."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from segment.errors import InputError, SegmentError

try:
    import torch
    from transformers import Dinov2Model
except ImportError as error:
    raise SegmentError(
        "The learned method needs its extra: pip install 'scribble-segment[learned]'"
    ) from error

_HUB_NAME = "facebook/dinov2-small"
_PATCHES = 1_000
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def patch_features(rgb: np.ndarray, aspect: float, folder: str | None) -> np.ndarray:
    """From (height, width, 3) in 0..1, whose width is `aspect` heights, to (rows, columns, d)."""
    model = _load(folder)
    rows = int(np.clip(round((_PATCHES / aspect) ** 0.5), 1, _PATCHES))
    columns = int(np.clip(round(rows * aspect), 1, _PATCHES))
    side = model.config.patch_size
    pixels = torch.from_numpy(((rgb - _MEAN) / _DEVIATION).astype(np.float32)).permute(2, 0, 1)
    with torch.inference_mode():
        size = rows * side, columns * side
        batch = torch.nn.functional.interpolate(pixels[None], size, mode="bicubic", antialias=True)
        tokens = model(batch.to(model.device)).last_hidden_state
    return tokens[0, 1:].reshape(rows, columns, -1).float().cpu().numpy()


@cache
def _load(folder: str | None) -> Any:
    if folder is not None and not (Path(folder) / "config.json").is_file():
        raise InputError(
            f"{folder} holds no model. Give a folder with the config.json and model.safetensors "
            f"of {_HUB_NAME}."
        )
    try:
        model, report = _pretrained(folder or _HUB_NAME, download=folder is None)
    except Exception as error:  # The hub, its HTTP client and safetensors each have their own.
        if folder is not None:
            raise InputError(
                f"The model in {folder} could not be loaded. It needs a whole model.safetensors."
            ) from error
        raise SegmentError(
            f"{_HUB_NAME} is not cached and could not be downloaded. Connect to huggingface.co "
            "once, or copy the model's folder here and pass --model FOLDER."
        ) from error
    if report["missing_keys"]:
        raise InputError(f"The model in {folder} is not a DINOv2 model such as {_HUB_NAME}.")
    device = torch.accelerator.current_accelerator(check_available=True)
    return model.to(device or "cpu").eval()


def _pretrained(name: str, download: bool) -> Any:
    """From disk if it is there, so that a run never waits for the network."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from transformers.utils import logging

    files = ["config.json", "model.safetensors"]
    if download and not all(isinstance(try_to_load_from_cache(name, f), str) for f in files):
        snapshot_download(name, allow_patterns=files)
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    return Dinov2Model.from_pretrained(
        name, use_safetensors=True, local_files_only=True, output_loading_info=True
    )
