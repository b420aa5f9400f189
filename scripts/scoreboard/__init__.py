"""How well the cassette reader does, on made-up wear and on other people's tapes and recordings."""
