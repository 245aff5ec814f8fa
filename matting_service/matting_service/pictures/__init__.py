"""Reading users' pictures, and composing the results."""
