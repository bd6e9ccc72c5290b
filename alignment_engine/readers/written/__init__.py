"""Readers of written text."""
