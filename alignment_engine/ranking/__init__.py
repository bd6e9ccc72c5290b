"""The adaptive order: which pairs to judge next, and how many aligned pairs are still missing."""
