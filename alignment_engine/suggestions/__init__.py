"""Suggestions for a person who aligns whole documents, passage by passage."""
