"""Prints the seconds that scikit-learn takes for 200 KL iterations, and its loss after them.

usage: python sklearn_fit.py FOLDER BINS
FOLDER holds y and the start, w and h, as float32, column by column.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import kl_div
from sklearn.decomposition import non_negative_factorization


def read(path: Path, rows: int) -> NDArray[np.float32]:
    return np.ascontiguousarray(np.fromfile(path, dtype="<f4").reshape(-1, rows).T)


def main() -> None:
    warnings.simplefilter("ignore")
    folder, bins = Path(sys.argv[1]), int(sys.argv[2])
    y, w = read(folder / "y", bins), read(folder / "w", bins)
    rank = w.shape[1]
    h = read(folder / "h", rank)
    start = time.perf_counter()
    w, h, _ = non_negative_factorization(
        y, w, h, n_components=rank, init="custom", solver="mu", beta_loss="kullback-leibler", max_iter=200, tol=0
    )
    seconds = time.perf_counter() - start
    model = w.astype(np.float64) @ h.astype(np.float64) + 1e-12 * float(y.mean())
    print(seconds, kl_div(y, model).sum())


if __name__ == "__main__":
    main()
