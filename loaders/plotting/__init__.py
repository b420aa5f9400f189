"""A tape as a picture: `chart` draws axes and a legend, and `tape` fills them."""
