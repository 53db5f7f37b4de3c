"""Worlds and novelties as data, and the lifted model that their rules imply."""
