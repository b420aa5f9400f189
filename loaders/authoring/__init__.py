"""From your own files to a new tape or disk: listings, code, pictures and texts, and a loader to go before them."""
