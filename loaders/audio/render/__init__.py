"""Pulses to samples."""
