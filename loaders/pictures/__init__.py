"""What an image looks like: its loading screen, and a plot of a tape's signal."""
