"""Tapes. Formats meet at `model` and `signal`; `decoder` finds records in pulses, with the help of `encodings`."""
