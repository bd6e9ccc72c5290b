"""Training pairs and hidden check pairs."""
