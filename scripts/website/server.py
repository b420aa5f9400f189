"""A server for the site. It answers from memory, so there is no path by which it could reach another file."""

import gzip
import socket
from contextlib import suppress
from functools import cache
from hashlib import sha256
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath

from scripts.website.build import POLICY, Site

_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".txt": "text/plain; charset=utf-8",
    ".wasm": "application/wasm",
    ".png": "image/png",
    ".woff": "font/woff",
    ".zip": "application/zip",
}
"""Python's own table comes from the system, and Windows may call a script plain text."""
_DOCUMENTATION_ADDRESS = "192.0.2.1"


@cache
def compressed(content: bytes) -> bytes:
    return gzip.compress(content, 6, mtime=0)


@cache
def _tag(content: bytes) -> str:
    return f'W/"{sha256(content).hexdigest()[:16]}"'


class _Handler(BaseHTTPRequestHandler):
    server: "Server"
    timeout = 60

    def do_GET(self) -> None:
        name = self.path.partition("?")[0].removeprefix("/")
        name += "index.html" * (not name or name.endswith("/"))
        if (content := self.server.site.get(name)) is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        headers = {"ETag": _tag(content), "Cache-Control": "no-cache", "Vary": "Accept-Encoding"}
        headers |= {"Content-Security-Policy": POLICY, "X-Content-Type-Options": "nosniff"}
        is_known = self.headers["If-None-Match"] == headers["ETag"]
        if not is_known:
            if "gzip" in self.headers.get("Accept-Encoding", ""):
                content, headers["Content-Encoding"] = compressed(content), "gzip"
            headers |= {"Content-Type": _TYPES[PurePosixPath(name).suffix], "Content-Length": str(len(content))}
        with suppress(OSError):  # A browser may leave in the middle.
            self.send_response(HTTPStatus.NOT_MODIFIED if is_known else HTTPStatus.OK)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(b"" if is_known else content)

    def log_message(self, format: str, *values: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, host: str, port: int) -> None:
        super().__init__((host, port), _Handler)
        self.site: Site = {}


def lan_address() -> str:
    """Return this computer's address on its network.
    Connecting a datagram socket only picks a route, and sends nothing."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect((_DOCUMENTATION_ADDRESS, 9))
        return str(probe.getsockname()[0])
