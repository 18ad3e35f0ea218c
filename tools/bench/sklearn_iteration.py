"""Prints the seconds that one of scikit-learn's multiplicative updates takes in float32.

usage: python sklearn_iteration.py LOSS RANK BINS FRAMES
"""

import sys
import timeit
import warnings

import numpy as np
from sklearn.decomposition import NMF

FEW, MANY = 5, 25


def main() -> None:
    warnings.simplefilter("ignore")
    loss = sys.argv[1]
    rank, bins, frames = (int(word) for word in sys.argv[2:])
    y = np.random.default_rng(0).standard_gamma(0.5, (bins, frames), dtype=np.float32) + 1e-6

    def best(iterations: int) -> float:
        model = NMF(rank, init="random", solver="mu", beta_loss=loss, max_iter=iterations, tol=0, random_state=0)
        return min(timeit.repeat(lambda: model.fit(y), number=1, repeat=3))

    # The difference leaves out the start and the last loss.
    print((best(MANY) - best(FEW)) / (MANY - FEW))


if __name__ == "__main__":
    main()
