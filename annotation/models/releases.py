"""Frozen, numbered copies of the gold."""
