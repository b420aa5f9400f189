"""Draw the two plots in docs/rescue.md from made-up recordings: python -m scripts.plot_pictures"""

from contextlib import chdir
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import loaders

wear = import_module("tests.loaders.wear")
ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    tape = loaders.pick(loaders.read(ROOT / "media" / "milenio-spectrum.tzx"), range(1, 5))
    clean = wear.samples_of(tape)
    worn = wear.drop_out(wear.noise(wear.wow(clean, 3, hertz=0.4), 11), 33, 0.8)
    with TemporaryDirectory() as folder, chdir(folder):
        for name, wave in (("good", clean), ("bad", worn)):
            Path("side-a.wav").write_bytes(wear.as_file(wear.deck(wave, "dull")))
            picture = loaders.plot(loaders.read("side-a.wav"))
            picture.quantize(64).save(ROOT / "docs" / f"plot-{name}.png", optimize=True)


if __name__ == "__main__":
    main()
