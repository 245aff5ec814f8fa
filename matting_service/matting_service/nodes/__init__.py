"""The matting node and its parts."""
