"""The site's files."""

import json
import tomllib
from hashlib import sha256
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from loaders.host import make_folder, write_bytes
from milenio.assets import languages
from milenio.errors import MilenioError
from scripts.website import art
from scripts.website.downloads import MEDIABUNNY, PAGE, PYODIDE, fetch, run
from scripts.website.licences import licences
from scripts.website.packages import packages

Site = dict[str, bytes]
"""Each file's bytes, by its path."""

POLICY = (
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "media-src blob: data:; connect-src 'self'; worker-src 'self'; manifest-src 'self'; "
    "base-uri 'none'; form-action 'none'"
)
"""The page may ask only its own host for anything, and run only its own scripts."""
_RUNTIME = "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json"
_RENAMED = {"pyodide.mjs": "pyodide.js", "pyodide.asm.mjs": "asm.js"}
"""Some hosts do not know that .mjs is a script."""


def texts() -> dict[str, dict[str, str]]:
    """Return the page's words by language. A language of the game that has none here gets the English."""
    found = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in (PAGE.parent / "texts").glob("*.toml")}
    return {name: found.get(name, found["en"] | {"language": name}) for name in languages()}


def _scripts() -> Site:
    with TemporaryDirectory() as folder:
        run("npm", "exec", "--no", "--", "tsc", "--outDir", folder)
        return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}


def _manifest() -> bytes:
    night = f"#{bytes(art.NIGHT).hex()}"
    icons = [{"src": f"icon-{size}.png", "sizes": f"{size}x{size}", "purpose": "any maskable"} for size in (192, 512)]
    about = {"name": "Milenio", "start_url": "./", "display": "standalone", "icons": icons}
    return json.dumps(about | {"background_color": night, "theme_color": night}).encode()


def sealed(site: Site, worker: bytes) -> Site:
    """Return the site with its service worker, which changes whenever any other file does."""
    version = sha256(b"".join(name.encode() + sha256(content).digest() for name, content in sorted(site.items())))
    files = ["./" if name == "index.html" else name for name in site]
    constants = {"VERSION": version.hexdigest()[:16], "FILES": files, "POLICY": POLICY}
    head = "".join(f"const {name} = {json.dumps(value)};\n" for name, value in constants.items())
    return site | {"sw.js": head.encode() + worker}


def build() -> Site:
    """Return the whole site. Every address in it is relative, so it works from any path."""
    wheels = fetch()
    runtime = {"packages.zip": packages(wheels)} | {f"pyodide/{n}": (PYODIDE / n).read_bytes() for n in _RUNTIME}
    facts = {"texts": texts(), "runtimeBytes": sum(map(len, runtime.values()))}
    site = {
        "index.html": Template((PAGE / "index.html").read_text("utf-8")).substitute(policy=POLICY).encode(),
        "style.css": (PAGE / "style.css").read_bytes(),
        "site.js": f"export const site = {json.dumps(facts)};\n".encode(),
        "manifest.json": _manifest(),
        "milenio.woff": art.font(),
        "licences.txt": licences(wheels),
        "mediabunny.js": (MEDIABUNNY / "dist" / "bundles" / "mediabunny.min.mjs").read_bytes(),
        **{f"pyodide/{new}": (PYODIDE / old).read_bytes() for old, new in _RENAMED.items()},
        **_scripts(),
        **art.pictures(),
        **runtime,
    }
    worker = site.pop("sw.js")
    return sealed(site, worker)


def check_folder(folder: Path) -> None:
    """Raise `MilenioError` unless the folder is new, is empty, or holds an earlier build."""
    is_ours = (folder / "milenio.woff").is_file() and (folder / "sw.js").is_file()
    if folder.exists() and not is_ours and (not folder.is_dir() or any(folder.iterdir())):
        raise MilenioError(f"{folder}: it holds something other than this site; name a new or an empty folder")


def write(site: Site, folder: Path) -> None:
    """Write the files, each whole. The service worker comes last, since it tells browsers of a new version."""
    for name, content in site.items():
        make_folder((folder / name).parent)
        write_bytes(folder / name, content, overwrite=True)
