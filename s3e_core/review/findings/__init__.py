"""What is wrong with a translation, or may be."""
