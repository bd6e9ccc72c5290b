"""How well annotators agree, with each other and between campaigns."""
