"""Samples to pulses and records.

`demodulator` runs two passes. `first_pass` takes the whole recording through `edge_detector` and the decoder.
`second_pass` takes each record that the first missed or was unsure of through `matched_filter` and `clock_recovery`.
`leads` says where that is worth doing, and `judge` which of the two readings to keep. `steadying` undoes heavy wow, and
`equaliser` an MP3's smearing. `confidence`, `flaws` and `thumps` find what speaks against a reading.
"""
