"""The MSX."""
