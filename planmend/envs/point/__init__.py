"""A point mass in mazes and fields with holes."""
