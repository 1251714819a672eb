"""Painters of a Scene, and its delivery to a browser. None of them knows a shape rule."""
