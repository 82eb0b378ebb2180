"""What the page can ask for. Images are named by their keys, never by a path."""

import io
import json
import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from flask import Blueprint, Response, abort, request
from PIL import Image

from segment.draw.edits import MalformedError
from segment.draw.folder import Folder
from segment.draw.open_image import OpenImage
from segment.draw.views import Window, draw_marks, object_extents
from segment.io.encoding import png
from segment.render.overlay import TINT
from segment.settings import EXPORTS

_OPEN_IMAGES = 3
_RESULT_VIEWS = "any(overlay, cutout, indicator, renormalized)"

Opener = Callable[[str], OpenImage]


def image_opener(folder: Folder) -> Opener:
    """Opens images by key, and keeps the latest few ready while their files stay the same."""
    locks = {key: threading.Lock() for key in folder.entries}
    cached = lru_cache(_OPEN_IMAGES)(lambda key, _stamp: OpenImage(folder, folder.entries[key]))

    def open_image(key: str) -> OpenImage:
        if key not in folder.entries:
            abort(404, "This image is no longer served: reload the page.")
        with locks[key]:
            return cached(key, folder.entries[key].photo_stamp())

    return open_image


def folder_routes(folder: Folder) -> Blueprint:
    routes = Blueprint("folder", __name__)

    @routes.get("/")
    def listing() -> dict[str, Any]:
        return {
            "images": [{"key": key, "name": at.photo.name} for key, at in folder.entries.items()],
            "classes": folder.classes().names,
            "hasExamples": bool(folder.pattern.examples),
            "tint": TINT,
        }

    @routes.get("/statuses")
    def statuses() -> dict[str, str]:
        return folder.statuses()

    @routes.post("/export")
    def export() -> dict[str, Any]:
        if (kind := _field("kind", str)) not in EXPORTS:
            raise MalformedError("There is no such export: reload the page.")
        folder.check_exportable(kind)
        return {"paths": list(map(str, folder.export(kind)))}

    return routes


def edit_routes(folder: Folder, open_image: Opener) -> Blueprint:
    routes = Blueprint("edits", __name__)

    @routes.get("/<key>")
    def state(key: str) -> dict[str, Any]:
        return open_image(key).state()

    @routes.post("/<key>/edits")
    def change(key: str) -> dict[str, Any]:
        return open_image(key).change(_field("changes", list))

    @routes.post("/<key>/prepare")
    def prepare(key: str) -> dict[str, Any]:
        open_image(key).prepare(_method())
        return {}

    @routes.post("/<key>/refine")
    def refine(key: str) -> dict[str, Any]:
        open_image(key).refine(_method())
        return {}

    @routes.post("/<key>/save")
    def save(key: str) -> dict[str, Any]:
        marks = open_image(key).save(_field("revision", str), _method(), _field("replace", bool))
        return {"marks": marks, "outputs": str(folder.results)}

    return routes


def picture_routes(open_image: Opener) -> Blueprint:
    routes = Blueprint("pictures", __name__)

    @routes.get("/<key>/photo")
    def photo(key: str) -> Response:
        image = open_image(key)
        return _picture(image.screen.photo(_window(image)))

    @routes.get("/<key>/marks")
    def marks(key: str) -> Response:
        image = open_image(key)
        picture, tags = draw_marks(image.marking(), _window(image))
        return _picture(picture, tags=tags)

    @routes.get(f"/<key>/<{_RESULT_VIEWS}:view>")
    def result(key: str, view: str) -> Response:
        """204 while there is none."""
        image = open_image(key)
        window, (segmented, is_exact) = _window(image), image.result(_method())
        if segmented is None:
            return Response(status=204)
        tint = min(max(0, request.args.get("tint", TINT, float)), 1)
        picture = image.screen.result(view, window, segmented, tint, "plain" not in request.args)
        extents = {} if segmented.find_all else object_extents(segmented, image.photo.shape)
        return _picture(picture, notes=segmented.result.notes, extents=extents, isExact=is_exact)

    return routes


def _method() -> str | None:
    return request.args.get("method") or None


def _field(name: str, kind: type) -> Any:
    body = request.get_json()
    value = body.get(name) if isinstance(body, dict) else None
    if not isinstance(value, kind):
        raise MalformedError(f"The request lacks a valid {name}: reload the page.")
    return value


def _window(image: OpenImage) -> Window:
    window = Window(*(request.args.get(name, -1, int) for name in Window.__dataclass_fields__))
    window.check(image.photo.shape)
    return window


def _picture(picture: Image.Image, **about: object) -> Response:
    content, kind = (_jpeg(picture), "jpeg") if picture.mode == "RGB" else (png(picture), "png")
    headers = {"Segment-About": json.dumps(about, separators=(",", ":"))}
    return Response(content, mimetype=f"image/{kind}", headers=headers)


def _jpeg(picture: Image.Image) -> bytes:
    """With colour at full resolution, without which thin outlines turn muddy."""
    file, profile = io.BytesIO(), picture.info.get("icc_profile")
    picture.save(file, "JPEG", quality=85, subsampling=0, icc_profile=profile)
    return file.getvalue()
