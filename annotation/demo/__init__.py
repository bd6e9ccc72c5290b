"""The demo, loaded from `fixtures/demo` through the real importer, scorer and queue."""
