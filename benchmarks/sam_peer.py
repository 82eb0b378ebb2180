"""SAM 2.1 through transformers at its defaults: python sam_peer.py PHOTO MARKS OUTPUT.

Of the plain ways to give it strokes, the best is two points on the longest one, and the best of
three masks by its own score. Its processor needs torchvision, and only resizes and normalizes.
"""

import sys
from functools import cache

import numpy as np
import torch
from PIL import Image
from scipy import ndimage
from transformers import Sam2Model

_SIDE = 1024


@cache
def model() -> Sam2Model:
    return Sam2Model.from_pretrained(
        "facebook/sam2.1-hiera-tiny",
        revision="de431c4043854a71d8101e17995dfe596bf101a5",
        local_files_only=True,
    )


class Peer:
    """Labels are 1 for the object and 2 for the rest, or those of three or more segments."""

    def __init__(self, image: np.ndarray) -> None:
        self._shape, self._embeddings = image.shape[:2], self._encode(image)

    def strokes(self, marks: np.ndarray) -> np.ndarray:
        if marks.max() <= 2:
            return self.points(_on_longest_stroke(marks == 1))
        places = [_on_longest_stroke(marks == label) for label in range(1, marks.max() + 1)]
        return np.argmax([self._logits("input_points", [own]) for own in places], axis=0) + 1

    def points(self, places: list) -> np.ndarray:
        """Places are (y, x)."""
        return 2 - (self._logits("input_points", [places]) > 0).astype(np.uint8)

    def box(self, start: tuple, stop: tuple) -> np.ndarray:
        return 2 - (self._logits("input_boxes", [start, stop]) > 0).astype(np.uint8)

    def _encode(self, image: np.ndarray) -> list[torch.Tensor]:
        if image.dtype != np.uint8:
            image = np.interp(image, np.quantile(image, [0.001, 0.999]), [0, 255]).astype(np.uint8)
        square = Image.fromarray(image).convert("RGB").resize((_SIDE, _SIDE), Image.BILINEAR)
        pixels = (np.asarray(square) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        return model().get_image_embeddings(torch.tensor(pixels).float().permute(2, 0, 1)[None])

    @torch.inference_mode()
    def _logits(self, kind: str, places: list) -> np.ndarray:
        scaled = torch.tensor(np.divide(places, self._shape) * _SIDE).float().flip(-1)
        prompt = scaled.view(1, 1, 4) if kind == "input_boxes" else scaled[None]
        found = model()(image_embeddings=self._embeddings, **{kind: prompt})
        best = found.pred_masks[:, :, found.iou_scores.argmax()]
        return torch.nn.functional.interpolate(best, self._shape, mode="bilinear")[0, 0].numpy()


def _on_longest_stroke(marked: np.ndarray) -> list:
    components = ndimage.label(marked, np.ones((3, 3)))[0]
    places = np.argwhere(components == np.bincount(components[marked]).argmax())
    places = places[np.argsort(places[:, np.ptp(places, axis=0).argmax()], kind="stable")]
    return [places[len(places) // 4], places[3 * len(places) // 4]]


if __name__ == "__main__":
    photo, painted = (np.asarray(Image.open(path)) for path in sys.argv[1:3])
    Image.fromarray(Peer(photo).strokes(painted).astype(np.uint8)).save(sys.argv[3])
