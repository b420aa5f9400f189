"""Samples to pulses: what a machine's input would have heard, and where the pilots are."""
