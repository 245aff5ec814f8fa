"""Which of the tracks is the target."""
