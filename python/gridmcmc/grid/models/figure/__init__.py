"""The figure model: parts, patterns and free shapes, as people see them."""
