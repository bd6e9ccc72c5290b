"""Automatic methods and models, scored against the gold."""
