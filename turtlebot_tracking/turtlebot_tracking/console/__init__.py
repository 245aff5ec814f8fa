"""The operator's page. It uses only the public topics, services and action."""
