"""The lifecycle manager, and the small nodes round a robot's drivers."""
