"""A Spectrum tape, loaded by its own loader in a simulator.

`simulator` gives a machine's state, `loading` says whether that is the whole program, and `restorer` puts it on a disk.
"""
