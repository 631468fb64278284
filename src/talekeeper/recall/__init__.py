"""Finding the old moments that matter: the index, the signals, the ranker and callbacks."""
