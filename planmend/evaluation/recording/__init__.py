"""Recorded episodes: writing them, playing them again, and exporting them."""
