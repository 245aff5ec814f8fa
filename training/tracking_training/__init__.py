"""Training code. It needs PyTorch, which nothing at run time imports from here."""
