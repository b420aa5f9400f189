"""The text of `--keys` as keys."""

import re

from loaders import Machine, OptionError
from milenio.frontends.bindings import Bindings, Chord
from milenio.keys import Key
from milenio.machines.table import new_computer


def _names(machine: Machine) -> dict[str, str]:
    """Return the key that each name in braces stands for. Another machine's own keys stand for nothing."""
    names: dict[str, str] = {"space": " ", "caps shift+space": "", **{key: key for key in Key}}
    for other in sorted(Machine, key=lambda other: other is machine):
        computer = new_computer(other)
        names[computer.restart_key.lower()] = Key.RESTART if other is machine else ""
        names[computer.rubout_key.lower()] = Key.RUBOUT if other is machine else ""
    return names | {"caps shift+space": names["break"]}


def parse_keys(text: str, machine: Machine) -> list[str]:
    """Return the keys in a text.

    In braces goes an action of keys.toml, a machine's key, or a host's key as first bound.
    """
    names, bound, keys = _names(machine), Bindings().on(machine), []
    for name, letter in re.findall(r"\{([^{}]+)\}|(.)", text, re.DOTALL):
        key = names.get(name.strip().lower(), bound.get(Chord.parse(name))) if name else letter
        if key is None:
            raise OptionError(f"--keys: there is no key {{{name}}}")
        keys += [Key.ENTER if key == "\n" else key] if key else []
    return keys
