"""`./run matte`."""
