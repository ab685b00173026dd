"""Backbones, heads, training, evaluation, scoring and cropping."""
