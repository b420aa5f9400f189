"""The MSX1."""
