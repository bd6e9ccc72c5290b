"""How far annotators agree: coefficients, intervals, their wording, and ratings files."""
