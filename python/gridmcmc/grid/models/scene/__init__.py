"""The scene model: figures, stretched shapes, and rules about objects."""
