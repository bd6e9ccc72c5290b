"""The adaptive order, audits and recall."""
