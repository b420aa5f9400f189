"""Each machine's BASIC prompt and loading routines."""
