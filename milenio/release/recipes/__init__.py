"""How each machine's three files are made, and where they lie in its memory."""
