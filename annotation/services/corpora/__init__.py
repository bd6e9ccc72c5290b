"""Corpora, documents and segments: storing, editing and searching them."""
