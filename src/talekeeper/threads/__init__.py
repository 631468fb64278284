"""Memory threads: what happened, and how much it matters."""
