"""Benchmarks of following and of the guard."""
