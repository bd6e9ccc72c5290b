"""Campaigns: the queue, the labels and the gold."""
