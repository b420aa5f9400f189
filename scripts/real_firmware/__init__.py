"""Loads the releases on the machines' real firmware, in MAME and openMSX, from ROMs that the user owns."""
