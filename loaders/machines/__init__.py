"""What each machine's firmware does with tapes, disks and its screen. Their folders hold the same file names."""
