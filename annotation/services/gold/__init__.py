"""A campaign's pairs: where they come from, their seats, their status and who has seen their labels."""
