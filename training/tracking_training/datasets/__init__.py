"""Readers for labelled videos and stills, in the layouts that they are published in."""
