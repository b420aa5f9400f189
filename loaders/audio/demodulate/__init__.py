"""Samples to pulses and records."""
