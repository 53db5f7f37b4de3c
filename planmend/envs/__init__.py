"""Simulators, sensors and pictures."""
