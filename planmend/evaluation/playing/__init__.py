"""A person at the keyboard, in a terminal or a window."""
