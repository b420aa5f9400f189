"""Pulses of any scheme to blocks that play them back. What was heard is the truth.

`playback` decides which records may stand for their pulses. `parts` cuts the rest into what `bits`, `symbols` and
`tones` can describe, and keeps what is left as it is; each of those takes a pulse only if what it would play is within
the recording's own jitter of it. `blocks` joins the parts into blocks, with their pauses and levels. `damage` says
where they are clear, and `breaks` where data that has no checksum is broken. Nothing here knows a loader or a machine.
"""
