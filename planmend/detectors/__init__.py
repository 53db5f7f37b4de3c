"""Predicted against observed transitions, and the edits that reconcile them."""
