"""The ZX Spectrum 48K."""
