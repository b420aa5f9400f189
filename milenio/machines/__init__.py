"""Each machine's video and sound: cells to video memory, and tunes to samples. They know nothing of loading."""
