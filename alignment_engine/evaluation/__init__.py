"""Automatic methods scored against gold: an alignment, a sweep, slide aligners or a clustering."""
