"""Files in, segments out."""
