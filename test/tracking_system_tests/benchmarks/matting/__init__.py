"""Benchmarks of matting."""
