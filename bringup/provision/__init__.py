"""Set-up for `./run`. It runs on the machine's own Python, with the standard library alone."""
