"""Cuts people out of pictures."""
