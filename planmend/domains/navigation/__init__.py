"""The navigation tasks of hyphi-gym: their names, layouts and rewards, for every kind of motion."""
