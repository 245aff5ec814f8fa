"""Drawing a new building, route and crowd from a seed, as an ordinary scenario file."""
