"""One module for each moment of the game: events and keys in, tiles and sound cues out. `flow` joins them."""
