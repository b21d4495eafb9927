"""Figures and shared widgets: the only package that imports Streamlit."""
