"""Have a model label a campaign's pairs, through an OpenAI-compatible endpoint."""
