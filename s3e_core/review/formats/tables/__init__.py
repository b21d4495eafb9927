"""Corrections written into a user's own table."""
