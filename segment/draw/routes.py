"""What the page can ask for. Images are named by their place in the folder, never by a path."""

import json
import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from flask import Blueprint, Response, abort, request
from PIL import Image

from segment.draw.folder import Folder
from segment.draw.open_image import OpenImage
from segment.draw.strokes import parse_strokes
from segment.draw.views import Window, draw_saved
from segment.errors import InputError
from segment.io.encoding import jpeg, png

_OPEN_IMAGES = 3
_RESULT_VIEWS = "any(overlay, cutout, indicator, renormalized)"

Opener = Callable[[int], OpenImage]


def image_opener(folder: Folder) -> Opener:
    """Opens images by index, and keeps the latest few ready while their files stay the same."""
    lock = threading.Lock()
    cached = lru_cache(_OPEN_IMAGES)(lambda index, _stamp: OpenImage(folder.entries[index]))

    def open_image(index: int) -> OpenImage:
        if index >= len(folder.entries):
            abort(404)
        with lock:
            return cached(index, folder.entries[index].photo_stamp())

    return open_image


def stroke_routes(folder: Folder, open_image: Opener) -> Blueprint:
    routes = Blueprint("strokes", __name__)

    @routes.get("/")
    def listing() -> dict[str, Any]:
        return {"images": folder.listing()}

    @routes.get("/<int:index>")
    def state(index: int) -> dict[str, Any]:
        return open_image(index).state()

    @routes.post("/<int:index>/prepare")
    def prepare(index: int) -> dict[str, Any]:
        open_image(index).solver.prepare()
        return {}

    @routes.post("/<int:index>/strokes")
    def edit(index: int) -> dict[str, Any]:
        change = _field("revision", str), _field("keep", int), parse_strokes(_field("add", list))
        return {"revision": open_image(index).edit(*change)}

    @routes.post("/<int:index>/save")
    def save(index: int) -> dict[str, Any]:
        marks = open_image(index).save(_field("revision", str), _field("overwrite", bool))
        return {"marks": marks.name, "outputs": str(folder.entries[index].job.folder)}

    return routes


def picture_routes(open_image: Opener) -> Blueprint:
    """Each answers 204 while it has nothing to show."""
    routes = Blueprint("pictures", __name__)

    @routes.get("/<int:index>/photo")
    def photo(index: int) -> Response:
        image = open_image(index)
        return _picture(image.screen.photo(_window(image)))

    @routes.get("/<int:index>/marks")
    def marks(index: int) -> Response:
        image = open_image(index)
        window, saved = _window(image), image.saved
        return _picture(draw_saved(saved, window)) if saved.labels else Response(status=204)

    @routes.get(f"/<int:index>/<{_RESULT_VIEWS}:view>")
    def result(index: int, view: str) -> Response:
        image = open_image(index)
        window, segmented = _window(image), image.preview()
        if segmented is None:
            return Response(status=204)
        response = _picture(image.screen.result(view, window, segmented))
        response.headers["Segment-Notes"] = json.dumps(segmented.result.notes)
        return response

    return routes


def _field(name: str, kind: type) -> Any:
    body = request.get_json()
    value = body.get(name) if isinstance(body, dict) else None
    if not isinstance(value, kind) or (isinstance(value, int) and value < 0):
        raise InputError(f"The request lacks a valid {name}: reload the page.")
    return value


def _window(image: OpenImage) -> Window:
    window = Window(*(request.args.get(name, -1, int) for name in Window.__dataclass_fields__))
    window.check(image.photo.shape)
    return window


def _picture(picture: Image.Image) -> Response:
    if picture.mode == "RGB":
        return Response(jpeg(picture), mimetype="image/jpeg")
    return Response(png(picture), mimetype="image/png")
