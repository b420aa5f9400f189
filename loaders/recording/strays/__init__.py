"""Measuring the signal that is outside every reading: what is left of lost blocks, other sounds, and gaps."""
