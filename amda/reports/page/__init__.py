"""The template, style and scripts of a report."""
