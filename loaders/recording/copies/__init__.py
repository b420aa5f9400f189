"""One tape from several damaged copies of it."""
