"""Pulses to samples, samples to pulses, and the sound card."""
