"""Image loading, the measurements made on a photo, and the runner that makes them in bulk."""
