"""Automatic aligners: segments in, links out."""
