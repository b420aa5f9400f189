"""A game in progress: its turns, their events in words, and the headlines and careers that go with them."""
