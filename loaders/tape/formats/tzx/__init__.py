"""TZX, also named CDT and TSX."""
