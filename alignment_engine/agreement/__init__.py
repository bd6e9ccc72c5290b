"""How far annotators agree: coefficients, their intervals and wording, and ratings files."""
