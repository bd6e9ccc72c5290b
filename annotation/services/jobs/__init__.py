"""The job table and its workers."""
