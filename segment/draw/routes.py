"""What the page can ask for. Images are named by their place in the album, never by a path."""

import json
import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from flask import Blueprint, Response, abort, request
from PIL import Image

from segment.draw.album import Album
from segment.draw.sheet import Sheet
from segment.draw.strokes import parse_strokes
from segment.draw.views import Window, draw_ground
from segment.errors import InputError
from segment.files.encoding import jpeg, png

_OPEN_SHEETS = 3
_RESULT_VIEWS = "any(overlay, cutout, indicator, renormalized)"

Opener = Callable[[int], Sheet]


def sheet_opener(album: Album) -> Opener:
    """Opens images by index, and keeps the latest few ready while their files stay the same."""
    lock = threading.Lock()
    cached = lru_cache(_OPEN_SHEETS)(lambda index, _stamp: Sheet(album.entries[index]))

    def open_sheet(index: int) -> Sheet:
        if index >= len(album.entries):
            abort(404)
        with lock:
            return cached(index, album.entries[index].photo_stamp())

    return open_sheet


def stroke_routes(album: Album, open_sheet: Opener) -> Blueprint:
    routes = Blueprint("strokes", __name__)

    @routes.get("/")
    def listing() -> dict[str, Any]:
        return {"images": album.listing()}

    @routes.get("/<int:index>")
    def state(index: int) -> dict[str, Any]:
        return open_sheet(index).state()

    @routes.post("/<int:index>/prepare")
    def prepare(index: int) -> dict[str, Any]:
        open_sheet(index).solver.prepare()
        return {}

    @routes.post("/<int:index>/strokes")
    def edit(index: int) -> dict[str, Any]:
        change = _field("revision", str), _field("keep", int), parse_strokes(_field("add", list))
        return {"revision": open_sheet(index).edit(*change)}

    @routes.post("/<int:index>/save")
    def save(index: int) -> dict[str, Any]:
        marks = open_sheet(index).save(_field("revision", str), _field("overwrite", bool))
        return {"marks": marks.name, "outputs": str(album.entries[index].job.folder)}

    return routes


def picture_routes(open_sheet: Opener) -> Blueprint:
    """Each answers 204 while it has nothing to show."""
    routes = Blueprint("pictures", __name__)

    @routes.get("/<int:index>/photo")
    def photo(index: int) -> Response:
        sheet = open_sheet(index)
        return _picture(sheet.views.photo(_window(sheet)))

    @routes.get("/<int:index>/marks")
    def marks(index: int) -> Response:
        sheet = open_sheet(index)
        window, ground = _window(sheet), sheet.ground
        return _picture(draw_ground(ground, window)) if ground.labels else Response(status=204)

    @routes.get(f"/<int:index>/<{_RESULT_VIEWS}:view>")
    def result(index: int, view: str) -> Response:
        sheet = open_sheet(index)
        window, segmented = _window(sheet), sheet.preview()
        if segmented is None:
            return Response(status=204)
        response = _picture(sheet.views.result(view, window, segmented))
        response.headers["Segment-Notes"] = json.dumps(segmented.result.notes)
        return response

    return routes


def _field(name: str, kind: type) -> Any:
    body = request.get_json()
    value = body.get(name) if isinstance(body, dict) else None
    if not isinstance(value, kind) or (isinstance(value, int) and value < 0):
        raise InputError(f"The request lacks a valid {name}: reload the page.")
    return value


def _window(sheet: Sheet) -> Window:
    window = Window(*(request.args.get(name, -1, int) for name in Window.__dataclass_fields__))
    window.check(sheet.photo.shape)
    return window


def _picture(picture: Image.Image) -> Response:
    if picture.mode == "RGB":
        return Response(jpeg(picture), mimetype="image/jpeg")
    return Response(png(picture), mimetype="image/png")
