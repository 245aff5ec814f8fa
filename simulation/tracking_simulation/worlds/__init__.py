"""Buildings: scenario files, generated families and maps."""
