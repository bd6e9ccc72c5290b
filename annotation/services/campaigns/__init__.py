"""Open campaigns, change their rules and their team, and follow their progress."""
