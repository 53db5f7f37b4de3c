"""Physical puzzles."""
