"""The computer that we run on: atomic writes, safe names, archives."""
