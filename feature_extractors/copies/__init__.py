"""Fingerprints of photos, and the search for copies among them."""
