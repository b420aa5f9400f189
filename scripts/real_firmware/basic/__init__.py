"""Our tokenisers and listers against the real firmware."""
