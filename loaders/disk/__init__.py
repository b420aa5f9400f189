"""Disks. Formats give sectors, file systems find files in them, and they meet at `model`."""
