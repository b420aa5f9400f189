"""What sets the machines apart. Each has a folder with the same three modules, and no other code tells them apart.

`computer`: tiles to video memory, keys and sound. `basic`: its prompt and loading routines. `release`: our files.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from loaders import Machine

if TYPE_CHECKING:
    from milenio.boot.basic import Basic
    from milenio.machines.computer import Computer
    from milenio.release.layout import Recipe


def new_computer(machine: Machine) -> "Computer":
    computer: Computer = import_module(f"{__name__}.{machine}.computer").COMPUTER()
    return computer


def basic_of(machine: Machine) -> "type[Basic]":
    basic: type[Basic] = import_module(f"{__name__}.{machine}.basic").BASIC
    return basic


def recipe_of(machine: Machine) -> "Recipe":
    recipe: Recipe = import_module(f"{__name__}.{machine}.release").RECIPE
    return recipe
