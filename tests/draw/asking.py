"""Makes the page's requests without a browser."""

import io

import numpy as np
from PIL import Image

from segment.draw.folder import Folder
from segment.draw.server import create_app
from segment.job import Job
from tests.cases import SHAPE

TOKEN = "token"
WHOLE = {"left": 0, "top": 0, "right": SHAPE[1], "bottom": SHAPE[0]}
WHOLE |= {"width": SHAPE[1], "height": SHAPE[0]}


def stroke(value, *points, size=3):
    return {"value": value, "size": size, "points": [list(point) for point in points]}


INSIDE = stroke(1, (27, 24), (37, 24))
OUTSIDE = stroke(2, (60, 4), (4, 4), (4, 44), (60, 44))


class Page:
    """A newly started server, and one tab on it."""

    def __init__(self, source, out, scribbles=None, **settings):
        album = Folder(Job(source, None, out, **settings), scribbles)
        self.client = create_app(album, TOKEN).test_client()

    def get(self, path, **options):
        return self.client.get(f"/{TOKEN}/images/{path}", **options)

    def post(self, path, **body):
        return self.client.post(f"/{TOKEN}/images/{path}", json=body)

    def state(self, index=0):
        return self.get(index).json

    def statuses(self):
        return {image["name"]: image["status"] for image in self.get("").json["images"]}

    def add(self, *strokes, index=0):
        state = self.state(index)
        change = {"revision": state["revision"], "keep": len(state["strokes"]), "add": strokes}
        return self.post(f"{index}/strokes", **change)

    def save(self, index=0, overwrite=False):
        revision = self.state(index)["revision"]
        return self.post(f"{index}/save", revision=revision, overwrite=overwrite)

    def picture(self, view, **window):
        response = self.get(f"0/{view}", query_string=WHOLE | window)
        assert response.status_code == 200, response.text
        return np.asarray(Image.open(io.BytesIO(response.data)))
