"""A grid world's abstract level for learners: operators as options, and rewards from plans."""
