"""From files to stored segments, pairs and labels."""
