"""The widgets of the Review and Systems pages."""
