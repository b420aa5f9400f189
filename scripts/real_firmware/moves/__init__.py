"""Other people's tapes and disks, drawn at random, moved, and started on real firmware from both media."""
