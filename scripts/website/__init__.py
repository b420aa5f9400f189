"""Building the web site, and serving it. `scripts/web` runs this."""
