"""The lifecycle nodes, which only convert, call and publish."""
