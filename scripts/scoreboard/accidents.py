"""How often a short tape with mild wear and one accident gives a wrong file with no fault."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module

from .common import Row, Setting

accidents = import_module("tests.loaders.accidents")
_BATCH = 20


def rows(setting: Setting) -> Iterator[Row]:
    """Yield two rows for each machine. One case in seven is also read with the wear alone."""
    seeds, kinds = setting.seeds, accidents.ACCIDENTS
    for machine in accidents.TYPES:
        outcome = partial(accidents.outcome, machine)
        struck = list(setting.pool.map(outcome, seeds, [kinds[n % len(kinds)] for n in seeds], chunksize=_BATCH))
        silent = [case.story for case in struck if case.is_called_good and not case.is_right]
        right = sum(case.is_called_good and case.is_right for case in struck)
        doubted = sum(case.is_right and not case.is_called_good for case in struck)
        counts = f"{len(silent)} wrong with no fault, {right} right, {doubted} right but doubted"
        yield Row(f"{len(seeds):,} accidents, {machine}", counts, silent)
        worn = list(setting.pool.map(outcome, seeds[::7], [None] * len(seeds), chunksize=_BATCH))
        alarms = [case.story for case in worn if not (case.is_called_good and case.is_right)]
        yield Row(f"false alarms under mild wear, {machine}", f"{len(alarms)} of {len(worn)}", alarms)
