"""From a recording of a cassette to a tape image, with a verdict on each block.

    samples ─▶ edges ─▶ readings ─▶ the best reading ─▶ blocks ─▶ files, as for any tape

`edges` and `readings` only measure. `choosing` keeps the best reading of each stretch, and `blocks` writes that down,
or else the pulses as they were heard. `strays` measures what is left outside them. All judging is in `verdict`.
`tape` puts the steps together, and `copies` makes one recording of several. docs/architecture.md has the method.
"""
