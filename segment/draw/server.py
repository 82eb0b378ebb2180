"""Serves the page on this computer only."""

import logging
import mimetypes

from flask import Flask, Response
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from segment.draw.address import HOST, Access, listen
from segment.draw.edits import MalformedError
from segment.draw.folder import Folder
from segment.draw.guard import guard
from segment.draw.open_image import OutOfDateError
from segment.draw.routes import edit_routes, folder_routes, image_opener, picture_routes
from segment.draw.stored_work import ForeignMarksError
from segment.errors import SegmentError

_STATUSES: dict[type, int] = {MalformedError: 400, OutOfDateError: 409, ForeignMarksError: 428}


def open_server(folder: Folder, port: int = 0) -> tuple[BaseWSGIServer, str]:
    """A server that is ready to `serve_forever`, and its address."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # Else it prints every request.
    listener, access = listen(folder.source, port)
    with listener:
        app = create_app(folder, access)
        server = make_server(HOST, port, app, threaded=True, fd=listener.fileno())
    return server, f"http://{HOST}:{server.port}/{access.token}/"


def create_app(folder: Folder, access: Access) -> Flask:
    # Windows' registry may call scripts plain text, which browsers refuse to run as modules.
    mimetypes.add_type("text/javascript", ".js")
    open_image, root = image_opener(folder), f"/{access.token}"
    if not folder.is_folder:
        open_image(*folder.entries)  # An image that cannot be used is refused on the command line.
    app = Flask(__name__, static_url_path=f"{root}/static")
    guard(app, access)
    app.add_url_rule(f"{root}/", "page", lambda: app.send_static_file("index.html"))
    app.add_url_rule(f"{root}/alive", "alive", lambda: {"key": access.key})
    app.register_blueprint(folder_routes(folder), url_prefix=f"{root}/folder")
    for routes in (edit_routes(folder, open_image), picture_routes(open_image)):
        app.register_blueprint(routes, url_prefix=f"{root}/images")
    for kind in (SegmentError, MemoryError, OSError, HTTPException):
        app.register_error_handler(kind, _explain)
    return app


def _explain(error: Exception) -> Response:
    """An error as one line of plain text, which the page shows as it is."""
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    line = str(error)
    if isinstance(error, MemoryError):
        line = "Out of memory: close other programs, or use a smaller copy of the image."
    elif isinstance(error, OSError):
        line = f"Cannot use {error.filename}: {error.strerror}. Check that it is there and yours."
    status = _STATUSES.get(type(error), 422)
    return Response(line.encode(errors="replace"), status, mimetype="text/plain")
