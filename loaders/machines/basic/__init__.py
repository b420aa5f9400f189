"""What the three BASICs share: text with escapes, and the way from it to lines of tokens and back."""
