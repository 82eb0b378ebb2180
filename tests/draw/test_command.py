import re
import socket
import subprocess
import sys
import threading
import webbrowser
from http.client import HTTPConnection

import numpy as np
import pytest
import tifffile
from werkzeug.serving import BaseWSGIServer

from tests.cases import command, refusal


def test_the_printed_address_serves_the_page(photo, out):
    words = [sys.executable, "-m", "segment", "draw", photo, "-o", out, "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            host, path = re.findall(r"http://(127\.0\.0\.1:\d+)(\S+)", server.stdout.readline())[0]
            connection = HTTPConnection(host)
            connection.request("GET", path)
            assert b"<canvas" in connection.getresponse().read()
            connection.close()
        finally:
            server.terminate()


def test_it_opens_the_address_that_it_prints(photo, out, monkeypatch):
    opened, has_opened = [], threading.Event()
    monkeypatch.setattr(webbrowser, "open", lambda url: (opened.append(url), has_opened.set()))
    monkeypatch.setattr(BaseWSGIServer, "serve_forever", BaseWSGIServer.server_close)
    printed = command("draw", photo, "-o", out).stdout
    has_opened.wait(30)
    assert opened == re.findall(r"http://\S+", printed)


def test_without_flask_the_error_names_the_extra(photo, monkeypatch):
    monkeypatch.setitem(sys.modules, "flask", None)
    assert re.search(r"draw extra.*pip install.*flask", refusal("draw", photo), re.IGNORECASE)


def test_a_port_in_use_is_refused(photo, out):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refusal("draw", photo, "-o", out, "--port", taken.getsockname()[1])


@pytest.mark.parametrize(
    ("name", "words"), [("absent.png", "absent.png"), ("empty", "no images"), ("a.tif", "a stack")]
)
def test_what_cannot_be_painted_is_refused(tmp_path, out, name, words):
    (tmp_path / "empty").mkdir()
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((8, 16, 16), np.uint8))
    assert words in refusal("draw", tmp_path / name, "-o", out)
