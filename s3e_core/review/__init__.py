"""The Review wing: what is probably wrong, what to read first, and how good the rest is."""
