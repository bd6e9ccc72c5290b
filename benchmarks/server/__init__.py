"""Benchmarks of the server. Each makes its own data, and with --postgres its own PostgreSQL."""
