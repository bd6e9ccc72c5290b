"""How similar two texts are: term weights, representations, metrics and embeddings."""
