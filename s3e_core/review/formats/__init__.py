"""The files of localisation, and writing corrections back into a user's own file."""
