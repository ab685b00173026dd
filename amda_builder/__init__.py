"""Rated photo sets in, one manifest out: labels, duplicates, splits, statistics and export."""
