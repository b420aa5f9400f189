"""The ZX Spectrum, and the disks of the +3."""
