"""Sector images (`dsk`, and raw ones) and the file systems on them (`fat`, `cpm`)."""
