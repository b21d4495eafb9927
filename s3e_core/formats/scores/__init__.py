"""Scores that come after a run."""
