"""Layouts with a route: a way from the start to a target, which every draw keeps."""
