"""The value of each option that a caller leaves out."""

DEFAULT_LANGUAGE = "en"
DEFAULT_SCOPE = "cross-document"
DEFAULT_METHOD = "svsm"
DEFAULT_WEIGHT = "tf"
DEFAULT_METRIC = "cosine"
DEFAULT_THRESHOLD = 0.3
DEFAULT_ALIGNER = "best"
