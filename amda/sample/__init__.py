"""The demo's data: drawn scenes with synthetic ratings, laid out like four real downloads."""
