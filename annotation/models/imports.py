"""Uploaded files on their way into a corpus."""
