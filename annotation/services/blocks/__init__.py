"""The documents task: stretches, the blocks that people post on them, suggestions and gold blocks."""
