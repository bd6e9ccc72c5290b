"""Random samples of unjudged pairs."""
