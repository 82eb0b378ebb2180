"""Serves the page on this computer only."""

import logging
import mimetypes
import secrets
import socket

from flask import Flask, Response
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from segment.draw.folder import Folder
from segment.draw.guard import guard
from segment.draw.open_image import ForeignMarksError, OutOfDateError
from segment.draw.routes import image_opener, picture_routes, stroke_routes
from segment.errors import InputError, SegmentError

_HOST = "127.0.0.1"
_STATUSES: dict[type, int] = {OutOfDateError: 409, ForeignMarksError: 428}


def open_server(folder: Folder, port: int = 0) -> tuple[BaseWSGIServer, str]:
    """A server that is ready to `serve_forever`, and its address. Port 0 is any free one."""
    token = secrets.token_urlsafe(18)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # Else it prints every request.
    app = create_app(folder, token)
    with _listen(port) as listener:
        server = make_server(_HOST, port, app, threaded=True, fd=listener.fileno())
    return server, f"http://{_HOST}:{server.port}/{token}/"


def _listen(port: int) -> socket.socket:
    """Werkzeug would end the process over a port that it cannot have."""
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        raise InputError(
            f"Port {port} is in use or not allowed: choose another, or leave --port out."
        ) from error


def create_app(folder: Folder, token: str) -> Flask:
    # Windows' registry may call scripts plain text, which browsers refuse to run as modules.
    mimetypes.add_type("text/javascript", ".js")
    open_image = image_opener(folder)
    if not folder.is_folder:
        open_image(0)  # An image that cannot be used is refused on the command line.
    app = Flask(__name__, static_url_path=f"/{token}/static")
    guard(app, token)
    app.add_url_rule(f"/{token}/", "page", lambda: app.send_static_file("index.html"))
    for routes in (stroke_routes(folder, open_image), picture_routes(open_image)):
        app.register_blueprint(routes, url_prefix=f"/{token}/images")
    for kind in (SegmentError, MemoryError, HTTPException):
        app.register_error_handler(kind, _explain)
    return app


def _explain(error: Exception) -> Response:
    """An error as one line of plain text, which the page shows as it is."""
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    too_big = "Out of memory: close other programs, or use a smaller copy of the image."
    line = too_big if isinstance(error, MemoryError) else str(error)
    status = _STATUSES.get(type(error), 422)
    return Response(line.encode(errors="replace"), status, mimetype="text/plain")
