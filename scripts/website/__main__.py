"""Build Milenio's web site and serve it on this computer, or write it to a folder for any static host."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

import segno

from loaders import LoaderError
from loaders.host import printable
from milenio.errors import MilenioError
from scripts.website.build import build, check_folder, write
from scripts.website.server import Server, compressed, lan_address

_PORT = 1987


def _listening(port: int, lan: bool) -> tuple[Server, str]:
    """Return the server, and the address to open."""
    try:
        host = lan_address() if lan else "localhost"
    except OSError as error:
        raise MilenioError(
            f"this computer is on no network ({error.strerror}); join one, or leave out --lan"
        ) from error
    try:
        server = Server("" if lan else "127.0.0.1", port)
    except (OSError, OverflowError) as error:
        raise MilenioError(f"port {port} cannot be used ({error}); name another with --port") from error
    return server, f"http://{host}:{server.server_port}/"


def _serve(options: Namespace) -> None:
    server, address = _listening(_PORT if options.port is None else options.port, options.lan)
    with server, suppress(KeyboardInterrupt):
        print("Building the site.", file=sys.stderr)
        server.site = build()
        for content in server.site.values():
            compressed(content)
        if options.lan:
            segno.make_qr(address).terminal(compact=True)
        print(
            f"Open {address} {'on a phone on this network' if options.lan else 'in a browser'}. Ctrl+C stops.",
            flush=True,
        )
        server.serve_forever()


def main() -> None:
    parser = ArgumentParser("scripts/web", description=__doc__)
    parser.add_argument("--port", type=int, metavar="N", help=f"the port to serve on (default: {_PORT})")
    parser.add_argument("--lan", action="store_true", help="let a phone on this network in, and show a QR code for it")
    parser.add_argument("--build", type=Path, metavar="DIR", help="write the site to this folder, and serve nothing")
    options = parser.parse_args()
    if options.build and (options.lan or options.port is not None):
        parser.error("--build serves nothing, so it takes no --lan or --port")
    try:
        if options.build:
            check_folder(options.build)
            write(build(), options.build)
            print(printable(f"The site is in {options.build}."))
        else:
            _serve(options)
    except (LoaderError, MilenioError, OSError) as error:
        sys.exit(printable(f"scripts/web: {error}"))


main()
