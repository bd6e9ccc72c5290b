"""Keeping a server running: jobs, upgrades, backups and checks."""
