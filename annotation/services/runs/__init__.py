"""Runs, and the candidates that they produce."""
