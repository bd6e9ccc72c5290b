"""The recordings and PDFs that texts came from: what they hold, their pictures, and their words."""
