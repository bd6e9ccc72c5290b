"""Ready-made pairs, with or without labels. `pairs.files.read_pairs` is the way in."""
