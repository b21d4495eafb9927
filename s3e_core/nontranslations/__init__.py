"""Texts that are no translation of their source, as the finders and the meanings tell them."""
