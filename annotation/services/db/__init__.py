"""Raw SQL, snapshots, locks and bulk writes, alike on SQLite and PostgreSQL."""
