"""Every rule, as plain functions. This is the only code that writes to the database."""
