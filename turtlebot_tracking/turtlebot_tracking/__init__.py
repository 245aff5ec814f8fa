"""Tracks one target and follows it safely with a TurtleBot 2."""
