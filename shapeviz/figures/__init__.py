"""One module for each figure: engine values in, a Scene and its facts out."""
