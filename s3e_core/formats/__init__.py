"""Test sets in and tables out, one file a format."""
