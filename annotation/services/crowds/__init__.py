"""Paid participants, who come through one link with an id from their platform."""
