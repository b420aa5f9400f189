"""The bytes after a leader, with their flaws, read from the pulses or from the wave. Nothing here judges them."""
