"""Finding threads in one turn, with no model. A miss costs little, since the turn is still
searchable, and junk costs the trust in every brief. So in doubt, nothing is captured."""
