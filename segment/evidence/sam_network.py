"""Runs SAM 2.1 (Ravi et al. 2024): its encoder once for a picture, and its decoder for queries."""

import hashlib
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from segment.errors import missing_extra

if not (find_spec("torch") and find_spec("transformers")):
    raise missing_extra("The learned method", "learned")

import torch
from huggingface_hub import cached_assets_path

from segment.evidence.sam_files import FILES, model_folder

Query = tuple[tuple[float, float, int], ...]
"""Points as y and x from 0 to 1, each with its kind."""
OUTSIDE, INSIDE, TOP_LEFT, BOTTOM_RIGHT = range(4)
SURE = 8.0
"""Logits are clipped to this, so that no one mask outvotes the others."""

_SIDE = 1024  # The network sees every picture squeezed into a square.
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_BATCH = 4  # On a CPU, larger ones are slower.
_STEP = SURE / 127  # Masks are kept as bytes.


class Embedding:
    """One picture as the network sees it. `rgb` is (height, width, 3), of bytes."""

    def __init__(self, rgb: np.ndarray, model: str | None) -> None:
        self._network, self._device = _load(model)
        self._levels = self._encode(rgb)
        self._masks: dict[Query, np.ndarray] = {}
        self._earlier: dict[Query, np.ndarray] = {}

    def features(self) -> np.ndarray:
        """(64, 64, 256)."""
        return self._levels[-1][0].permute(1, 2, 0).float().cpu().numpy()

    def begin(self, queries: Sequence[Query]) -> None:
        """Forget masks that the last prompts did not use, and decode these queries in batches."""
        self._earlier, self._masks = self._masks, {}
        self._fetch(queries)

    def masks(self, queries: Sequence[Query]) -> np.ndarray:
        """Four for each query, as logits: (4n, 256, 256)."""
        self._fetch(queries)
        return np.concatenate([self._masks[query] for query in queries]) * np.float32(_STEP)

    def revise(self, query: Query, logits: np.ndarray) -> np.ndarray:
        """Four masks for a query, given an earlier one."""
        return self._decode([query], logits)[0]

    def _fetch(self, queries: Sequence[Query]) -> None:
        self._masks |= {query: self._earlier[query] for query in queries if query in self._earlier}
        new = sorted({query for query in queries if query not in self._masks})
        for _, equally_long in groupby(sorted(new, key=len), len):
            waiting = list(equally_long)
            for start in range(0, len(waiting), _BATCH):
                batch = waiting[start : start + _BATCH]
                masks = (self._decode(batch) / _STEP).round().astype(np.int8)
                self._masks.update(zip(batch, masks, strict=True))

    def _encode(self, rgb: np.ndarray) -> tuple[torch.Tensor, ...]:
        pixels = torch.from_numpy(np.array(rgb))[None].permute(0, 3, 1, 2)
        pixels = torch.nn.functional.interpolate(pixels, _SIDE, mode="bilinear", antialias=True)
        mean, deviation = (torch.tensor(part).view(3, 1, 1) for part in (_MEAN, _DEVIATION))
        with _inference():
            return self._network.encode(((pixels / 255 - mean) / deviation).to(self._device))

    def _decode(self, queries: Sequence[Query], earlier: np.ndarray | None = None) -> np.ndarray:
        table = torch.tensor(queries, dtype=torch.float32, device=self._device)[None]
        arguments = *self._levels, table[..., [1, 0]] * _SIDE - 0.5, table[..., 2].long()
        with _inference():
            if earlier is None:
                masks = self._network.decode(*arguments)
            else:
                given = torch.tensor(earlier, device=self._device)[None, None]
                masks = self._network.revise(*arguments, given)
            return masks.clamp(-SURE, SURE).cpu().numpy()


def fastest_float() -> torch.dtype:
    """On the CPU. Without instructions for it, bfloat16 is several times slower than float32."""
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


@contextmanager
def _inference() -> Iterator[None]:
    # TorchScript's optimizer would spend the first calls on profiling, and gain nothing.
    with torch.inference_mode(), torch.jit.optimized_execution(False):
        yield


@cache
def _load(model: str | None) -> tuple[Any, torch.device]:
    """The traced network, from the cache if it was made from the same files and code."""
    folder = model_folder(model)
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    dtype = fastest_float() if device.type == "cpu" else torch.float32
    name = hashlib.sha256(repr((folder.resolve(), device, dtype)).encode()).hexdigest()[:16]
    stamp = _stamp(folder)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of TorchScript's age, and of shapes that it fixes.
        with suppress(OSError, RuntimeError, ValueError), _cached(name).open("rb") as file:
            stored = {"stamp": b""}
            network = torch.jit.load(file, _extra_files=stored)
            if stored["stamp"] == stamp:
                return network, device
        from segment.evidence.sam_tracing import trace

        network = trace(folder, _SIDE, device, dtype)
        # Without a writable cache, each process traces the network again.
        with suppress(OSError, RuntimeError), TemporaryDirectory(dir=_cached(name).parent) as draft:
            network.save(str(Path(draft, name)), _extra_files={"stamp": stamp})
            Path(draft, name).replace(_cached(name))
    return network, device


def _cached(name: str) -> Path:
    return cached_assets_path("scribble-segment", "sam2", "traced") / f"{name}.pt"


def _stamp(folder: Path) -> bytes:
    files = [(stat.st_size, stat.st_mtime_ns) for stat in ((folder / f).stat() for f in FILES)]
    tracing = Path(__file__).with_name("sam_tracing.py").read_bytes()
    return hashlib.sha256(repr((files, torch.__version__, _SIDE, tracing)).encode()).digest()
