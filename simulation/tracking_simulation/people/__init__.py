"""The simulated people: how they look and how they walk."""
