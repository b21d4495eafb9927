"""A project's terms and memory: reading, storing and matching them."""
