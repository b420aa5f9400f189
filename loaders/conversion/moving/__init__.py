"""A tape's programs made to run from a disk, and a disk's from a tape, by rewriting the statements that load.

`flow` follows one program, `route` finds the files that it and its successors load, `obstacles` refuses
what is not understood, and `mover` rewrites the rest.
"""
