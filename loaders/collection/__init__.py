"""Many images at once: finding them under folders and in ZIPs, working on them on every core, and listing them."""
