"""Scores of pairs set against gold: one system, or a sweep of methods."""
