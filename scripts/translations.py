"""Bring the library's translations up to date with the sentences in the code, and compile them for gettext.

python -m scripts.translations
"""

import io
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, extract, mofile, pofile

from loaders.host import write_bytes
from loaders.sentences import LOCALE

ROOT = Path(__file__).resolve().parent.parent
_MARKS = {"Text": (1,), "plural": (1, 2), "pgettext": ((1, "c"), 2), "_limit": (2,), "_kind": (2,), "_silent": (2,)}
"""These calls take a template, in the arguments with these numbers."""


def _template() -> Catalog:
    catalogue = Catalog()
    for path in sorted(path for package in ("loaders", "milenio") for path in (ROOT / package).rglob("*.py")):
        for _, sentence, _, context in extract.extract_from_file("python", path, _MARKS):
            catalogue.add(sentence, locations=[(path.relative_to(ROOT).as_posix(), 0)], context=context)
    return catalogue


def catalogues() -> Iterator[tuple[Path, Catalog]]:
    """Yield the path of each language's .po file, and its translations of just the sentences that the code has."""
    template = _template()
    for path in sorted(LOCALE.glob("*/LC_MESSAGES/loaders.po")):
        catalogue = pofile.read_po(io.BytesIO(path.read_bytes()))
        catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
        yield path, catalogue


def compiled(catalogue: Catalog) -> bytes:
    """Return the .mo file that gettext reads."""
    mofile.write_mo(packed := io.BytesIO(), catalogue)
    return packed.getvalue()


def main() -> int:
    status = 0
    for path, catalogue in catalogues():
        pofile.write_po(text := io.BytesIO(), catalogue, width=0, ignore_obsolete=True, include_lineno=False)
        write_bytes(path, text.getvalue(), overwrite=True)
        write_bytes(path.with_suffix(".mo"), compiled(catalogue), overwrite=True)
        for message in catalogue:
            if message.id and not all([message.string] if isinstance(message.string, str) else message.string or [""]):
                print(f"{path.relative_to(ROOT)}: translate {message.id!r}, and run this again", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
