"""Which pairs are worth a look: scopes, exact search in tiles, caps and bands."""
