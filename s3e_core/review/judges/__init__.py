"""Models that read a source and its translation, and give scores and findings."""
