"""GOTURN, which carries a box from frame to frame."""
