"""New images from files and from other images."""
