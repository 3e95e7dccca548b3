"""git's formats: pkt-lines, packs, and the commits and trees inside them."""
