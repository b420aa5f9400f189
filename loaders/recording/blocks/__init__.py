"""Pulses of any scheme to blocks that play them back.

`stretches` cuts pulses into what `bits`, `symbols` and `tones` can describe, and keeps what is left as it is. Each
takes a pulse only if what it would play is within the recording's own jitter of it. `forms` joins pieces into blocks,
and `playback` says whether a reading plays back its pulses. Nothing here knows a loader or a machine.
"""
