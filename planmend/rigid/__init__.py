"""Rigid bodies on pymunk: scenes, balls added to them, and rollouts. Worlds and agents share it."""
