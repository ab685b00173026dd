"""What is measured on a photo: the feature groups, its size and its thumbnail."""
