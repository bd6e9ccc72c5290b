"""Change a corpus's segments after the import, and tell the campaigns that use them."""
