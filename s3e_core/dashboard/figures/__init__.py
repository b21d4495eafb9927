"""Plotly figures, one file a topic. They take their background and text colour from the theme."""
