"""Languages, words and markup: what the product knows of text without any model."""
