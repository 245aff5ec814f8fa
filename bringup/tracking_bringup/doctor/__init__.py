"""`./run doctor`: what is missing between here and a moving robot."""
