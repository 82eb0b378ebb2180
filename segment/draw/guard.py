"""Keeps other users of this computer, and other pages in the browser, away from the server."""

import secrets

from flask import Flask, Response, abort, request

from segment.draw.address import Access

_MOST_REQUEST_BYTES = 2_000_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def guard(app: Flask, access: Access) -> None:
    """Refuse requests whose path does not start with the token, or that come from elsewhere."""
    app.config["MAX_CONTENT_LENGTH"] = _MOST_REQUEST_BYTES

    @app.before_request
    def refuse_strangers() -> None:
        port = request.environ["SERVER_PORT"]
        hosts = [f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]
        host, origin = request.headers.get("Host"), request.headers.get("Origin")
        given = request.path.split("/")[1]
        has_token = secrets.compare_digest(given.encode(), access.token.encode())
        if not (has_token and host in hosts and origin in (None, f"http://{host}")):
            abort(403, "Open the address that `segment draw` printed when it last started.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS | {"Segment-Nonce": access.nonce})
        return response
