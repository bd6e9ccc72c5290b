"""Accounts, roles, logins, invitations and API tokens."""
