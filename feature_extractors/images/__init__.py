"""From a file, bytes or an array to upright 8-bit sRGB, and back to a file."""
