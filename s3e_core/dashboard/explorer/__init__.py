"""The Sample explorer page."""
