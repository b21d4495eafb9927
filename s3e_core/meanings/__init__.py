"""The rival meanings among a source's draws, read from stored distances and alignments."""
