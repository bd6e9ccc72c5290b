"""Corpora, documents and segments."""
