"""Our networks, in PyTorch."""
