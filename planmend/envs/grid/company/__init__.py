"""Several agents in one grid world."""
