"""Readers of slide decks."""
