"""From one image to another: in another format, at another speed, on another medium, joined or in part."""
