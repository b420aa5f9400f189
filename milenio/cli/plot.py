"""`milenio plot`."""

import loaders
from loaders.host import refuse_existing
from milenio.cli.console import report, save_png
from milenio.cli.parser import Options
from milenio.cli.paths import spare_inputs
from milenio.cli.sources import Part, open_source


def plot(options: Options) -> int:
    spare_inputs([options.output], options)
    refuse_existing(options.output, options.force)
    # All of it is read, or a block that the range cuts would be shown as damaged.
    image = open_source(options.source, options, part=Part(start=None, end=None, channel=options.channel))
    save_png(loaders.plot(image, start=options.from_time, end=options.to_time), options.output, options.force)
    return report(image.name, image.faults, image.warnings)
