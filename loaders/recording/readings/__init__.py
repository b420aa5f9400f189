"""The bytes after a pilot, with their flaws, read from the pulses or from the wave. Nothing here judges them."""
