"""Images that just fail a gallery's rule."""

import numpy as np

from scene_gallery import halo, objects


def edited(image, rng):
    """With one or two cells flipped near the ink, or one object moved or removed."""
    changed, how = image.copy(), rng.integers(4)
    if how < 2:
        near = np.argwhere(halo(image))
        for row, column in near[rng.choice(len(near), how + 1, replace=False)]:
            changed[row, column] ^= 1
        return changed
    parts = objects(image)
    part = parts[rng.integers(len(parts))]
    return image - part | (how == 2) * np.roll(part, rng.integers(-2, 3, 2), (0, 1))


def near_miss(rule, rng):
    image = rule.draw(rng)
    while rule.follows(image) or not image.any():
        image = edited(image if image.any() else rule.draw(rng), rng)
    return image
