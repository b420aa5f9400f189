"""An opened tape, recording or disk: its blocks, its files and what is wrong with it."""
