"""Shapes, layouts and their algebra. Nothing here knows a system, a figure or a widget."""
