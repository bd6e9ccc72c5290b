"""Set up and run the tests. Further arguments go to pytest."""

import sys

from environment import become, install

install("embeddings", "lint", "test")
become("-m", "pytest", "--numprocesses", "2", "--dist", "loadfile", *sys.argv[1:])
