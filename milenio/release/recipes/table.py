"""The table of machines, for their releases."""

from loaders import Machine
from milenio.release.layout import Recipe
from milenio.release.recipes import cpc, msx, spectrum

_RECIPES = {Machine.MSX: msx.RECIPE, Machine.SPECTRUM: spectrum.RECIPE, Machine.CPC: cpc.RECIPE}


def recipe_of(machine: Machine) -> Recipe:
    return _RECIPES[machine]
