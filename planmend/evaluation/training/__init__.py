"""Trains policies with Stable-Baselines3, through curricula and across novelties."""
