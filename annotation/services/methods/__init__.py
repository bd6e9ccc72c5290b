"""Automatic methods, scored against the gold."""
