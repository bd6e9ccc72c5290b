"""Files of blocks: bead lists, TMX and tables. `files.read_blocks` reads them all."""
