"""A tape or disk image changed in place."""
