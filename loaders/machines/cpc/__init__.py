"""The Amstrad CPC."""
