"""The values that pass between layers."""
