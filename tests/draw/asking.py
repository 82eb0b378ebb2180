"""Makes the page's requests without a browser."""

import io
from uuid import uuid4

import numpy as np
from PIL import Image

from segment.draw.address import Access
from segment.draw.folder import Folder
from segment.draw.server import create_app
from segment.job import Job
from tests.cases import SHAPE

TOKEN = "token"
WHOLE = {"left": 0, "top": 0, "right": SHAPE[1], "bottom": SHAPE[0]}
WHOLE |= {"width": SHAPE[1], "height": SHAPE[0]}


def stroke(value, *points, size=3):
    return {
        "id": uuid4().hex,
        "value": value,
        "size": size,
        "points": [list(point) for point in points],
    }


INSIDE = stroke(1, (27, 24), (37, 24))
OUTSIDE = stroke(2, (60, 4), (4, 4), (4, 44), (60, 44))


class Page:
    """A newly started server, and one tab on it."""

    def __init__(self, source, out, scribbles=None, examples=(), **settings):
        folder = Folder(Job(source, None, out, **settings), scribbles, examples=examples)
        self.client = create_app(folder, Access(TOKEN)).test_client()
        self.images = self.client.get(f"/{TOKEN}/folder/").json["images"]

    def get(self, path="", index=0, **options):
        return self.client.get(self._address(index, path), **options)

    def post(self, path, index=0, **body):
        return self.client.post(self._address(index, path), json=body)

    def state(self, index=0):
        return self.get(index=index).json

    def statuses(self):
        statuses = self.client.get(f"/{TOKEN}/folder/statuses").json
        return {image["name"]: statuses[image["key"]] for image in self.images}

    def add(self, *changes, index=0):
        return self.post("edits", index, changes=changes)

    def save(self, index=0, replace=False):
        return self.post("save", index, revision=self.state(index)["revision"], replace=replace)

    def picture(self, view, **window):
        response = self.get(view, query_string=WHOLE | window)
        assert response.status_code == 200, response.text
        return np.asarray(Image.open(io.BytesIO(response.data)).convert("RGBA"))

    def _address(self, index, path):
        return f"/{TOKEN}/images/{self.images[index]['key']}/{path}".removesuffix("/")
