"""Changing a tape or disk image in place."""
