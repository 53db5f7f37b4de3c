"""The Fetch arm."""
