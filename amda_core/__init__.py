"""What the other packages share: the manifest, tables, rank statistics and errors."""
