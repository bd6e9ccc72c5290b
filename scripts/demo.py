"""Set up and serve the demo. Further arguments go to `goldalign serve`."""

import sys

from environment import become, install

install()
become("manage.py", "serve", "--demo", *sys.argv[1:])
