"""Readers of captions and transcripts."""
