"""The server's port and token, chosen so that a tab left open finds the next start.

The user's cache folder keeps the port and a key, which the page gets too. The next start on that
port derives its token from the key and a nonce, and shows the nonce when it refuses a request.
So a tab never sends the key, and whoever else listens on the port meanwhile learns no token.
"""

import hmac
import json
import secrets
import socket
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_cache_path

from segment.draw.folder import key_of
from segment.errors import InputError

HOST = "127.0.0.1"


def _random() -> str:
    return secrets.token_hex(16)


@dataclass(frozen=True)
class Access:
    """`token` follows from `nonce` and the previous start's `key`."""

    token: str
    nonce: str = field(default_factory=_random)
    key: str = field(default_factory=_random)


def listen(source: Path, port: int = 0) -> tuple[socket.socket, Access]:
    """Port 0 is the one that last served `source`, or else any free one."""
    record = _records() / key_of(source)
    try:
        last_port, last_key = json.loads(record.read_bytes())
    except (OSError, ValueError, TypeError):
        last_port, last_key = 0, ""
    listener = _bind([port] if port else [last_port, 0])
    port, nonce = listener.getsockname()[1], _random()
    key = last_key if port == last_port else _random()
    access = Access(hmac.new(key.encode(), nonce.encode(), "sha256").hexdigest()[:32], nonce)
    with suppress(OSError):  # Then the user opens the new address.
        record.parent.mkdir(parents=True, exist_ok=True)
        record.touch(mode=0o600)
        record.write_text(json.dumps([port, access.key]))
    return listener, access


def _bind(ports: list[int]) -> socket.socket:
    """Werkzeug would end the process over a port that it cannot have."""
    for port in ports:
        with suppress(OSError):
            return socket.create_server((HOST, port))
    raise InputError(f"Port {port} is in use or not allowed: choose another, or leave --port out.")


def _records() -> Path:
    return user_cache_path("segment") / "pages"
