"""Group-wise alignment: segments sorted into sub-topics, and scores for the result."""
