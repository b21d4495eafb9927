"""The Language difficulty page."""
