"""JSON Lines, and JSON that holds a list of objects."""
