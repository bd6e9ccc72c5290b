"""Rows and gold in, the bytes of a file out."""
