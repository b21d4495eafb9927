"""Paragraphs for a translator that was trained on single sentences."""
