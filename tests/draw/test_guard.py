import os
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from segment.draw.folder import key_of
from segment.job import Job
from tests.cases import disc_photo, save
from tests.draw.asking import INSIDE, TOKEN, WHOLE, Page, stroke
from tests.draw.browsing import serving


@pytest.fixture
def address(photo, out):
    with serving(Job(photo, None, out)) as printed:
        yield urlsplit(printed)


def status(address, path, method="GET", **headers):
    """Headers are only text: the request always goes to the test's own server."""
    connection = HTTPConnection(address.hostname, address.port)
    try:
        connection.request(method, path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_each_start_has_its_own_token_on_the_loopback(address, photo, out):
    with serving(Job(photo, None, out)) as other:
        assert urlsplit(other).path != address.path
    assert address.hostname == "127.0.0.1"
    assert len(address.path.strip("/")) >= 22


def test_the_next_start_takes_the_same_port_with_another_token(photo, out, tmp_path):
    starts = []
    for _ in range(2):
        with serving(Job(photo, None, out)) as printed:
            starts.append(urlsplit(printed))
    assert (starts[0].port, starts[0].path == starts[1].path) == (starts[1].port, False)
    (record,) = (tmp_path / "cache").iterdir()
    assert os.name == "nt" or record.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("path", ["", "static/main.js", "folder/", "alive"])
def test_every_path_needs_the_token(address, path):
    assert status(address, address.path + path) == 200
    for start in ("/", "/wrong/", f"{address.path[:-2]}/", "/%C3%A9/"):
        assert status(address, start + path) == 403


def test_a_foreign_host_is_refused(address):
    assert status(address, address.path, Host=f"localhost:{address.port}") == 200
    for host in (f"other.invalid:{address.port}", "127.0.0.1", f"127.0.0.1.invalid:{address.port}"):
        assert status(address, address.path, Host=host) == 403


@pytest.mark.parametrize(("method", "path"), [("GET", ""), ("POST", "/prepare")])
def test_a_foreign_origin_is_refused(address, photo, method, path):
    path = f"{address.path}images/{key_of(photo)}{path}"
    assert status(address, path, method, Origin=f"http://{address.netloc}") == 200
    for origin in ("http://other.invalid", "null", "http://127.0.0.1"):
        assert status(address, path, method, Origin=origin) == 403


def test_a_request_over_the_cap_is_refused(photo, out):
    page = Page(photo, out)
    assert page.add(stroke(1, *[(10.5, 10.5)] * 200_000)).status_code == 413
    assert page.state()["edits"] == []


def test_only_its_own_images_are_served(photo, out):
    private = key_of(save(photo.with_name("private.png"), disc_photo()))
    page = Page(photo, out)
    assert list(page.statuses()) == ["disc.png"]
    for path in (
        "0",
        private,
        f"{private}/photo",
        "private.png",
        f"{key_of(photo)}/../private.png",
    ):
        assert page.client.get(f"/{TOKEN}/images/{path}", query_string=WHOLE).status_code == 404
    for path in ("../server.py", "%2e%2e/server.py"):
        assert page.client.get(f"/{TOKEN}/static/{path}").status_code == 404


@pytest.mark.parametrize(
    "bad",
    [
        None,
        {},
        INSIDE | {"value": -1},
        INSIDE | {"value": "1"},
        INSIDE | {"id": 3},
        INSIDE | {"name": 3},
        INSIDE | {"other": 3},
        INSIDE | {"box": [5, 5, 5, 9]},
        INSIDE | {"size": 0},
        INSIDE | {"size": 10**9},
        INSIDE | {"points": []},
        INSIDE | {"points": [[1]]},
        INSIDE | {"points": [["a", "b"]]},
        INSIDE | {"points": [[float("nan"), 1]]},
    ],
)
def test_a_malformed_stroke_is_refused(photo, out, bad):
    page = Page(photo, out)
    assert page.add(INSIDE, bad).status_code == 400
    assert page.state()["edits"] == []


@pytest.mark.parametrize("bad", [{"right": 65}, {"left": -1}, {"width": 10**5}, {"height": "x"}])
def test_a_window_outside_the_limits_is_refused(photo, out, bad):
    assert Page(photo, out).get("photo", query_string=WHOLE | bad).status_code == 422


def test_an_error_that_names_a_file_is_plain_text(photo, out):
    photo.with_name("a&amp;b.png").write_bytes(b"no picture")
    response = Page(photo.parent, out).get()
    assert (response.status_code, response.mimetype) == (422, "text/plain")
    assert "a&amp;b.png" in response.text
    assert response.headers["X-Content-Type-Options"] == "nosniff"
