"""From what an author has to files that a machine loads: pictures, texts, and a loader to go before them."""
