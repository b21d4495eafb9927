"""A folder or a zip, read as one test set."""
