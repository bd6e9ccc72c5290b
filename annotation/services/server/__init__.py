"""Upgrades, backups and `verify`."""
