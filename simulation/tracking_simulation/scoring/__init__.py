"""Judging runs from ground truth, and showing the results."""
