"""Exports, releases and the report."""
