"""The CP/M file system, as AMSDOS, +3DOS, ParaDOS and ROMDOS lay it out."""
