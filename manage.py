#!/usr/bin/env python
"""The same commands as `goldalign`, from a checkout."""

from annotation.cli import main

if __name__ == "__main__":
    main()
