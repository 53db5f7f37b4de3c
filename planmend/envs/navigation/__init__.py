"""Mazes and fields with holes, on the grid."""
