"""The table formats. `alignment_engine.readers.tables` is the way in."""
