"""Training of the subject detector that ships in `feature_extractors`."""
