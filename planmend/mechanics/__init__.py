"""Physical control tasks: their description, and its stepping. Worlds and agents both use it."""
