"""Models as a researcher would write them."""

import math

import numpy as np

import gridmcmc


class Coins(gridmcmc.Model):
    name = "coins"

    def log_evidence(self, images, noise):
        return -math.log(2) * np.asarray(images).size


class Density(gridmcmc.Model):
    """A concept is a chance of ink that all cells share."""

    name = "density"

    def __init__(self, chances=(0.2, 0.7)):
        self.chances = np.array(chances)

    def scores(self, images, noise):
        cells = np.asarray(images)
        seen = self.chances * (1 - noise) + (1 - self.chances) * noise
        ink = int(cells.sum())
        return seen**ink * (1 - seen) ** (cells.size - ink) / len(seen)

    def log_evidence(self, images, noise):
        return np.log(self.scores(images, noise).sum())

    def name_concepts(self, examples, noise):
        scores = self.scores(examples, noise)
        return dict(zip(map(str, self.chances), scores / scores.sum(), strict=True))

    def draw_images(self, examples, count, noise, seed):
        rng = np.random.default_rng(seed)
        picked = rng.choice(self.chances, count, p=[*self.name_concepts(examples, noise).values()])
        return rng.random((count, *examples[0].grid)) < picked[:, None, None]

    def draw_concepts(self, grid, count, images_each, seed):
        rng = np.random.default_rng(seed)
        picked = rng.choice(self.chances, count)
        return [(str(chance), rng.random((images_each, *grid)) < chance) for chance in picked]
