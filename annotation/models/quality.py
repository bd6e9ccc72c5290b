"""What admins use to check the labels."""
