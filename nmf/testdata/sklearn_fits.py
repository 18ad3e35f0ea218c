"""Writes sklearn_fits.json: what scikit-learn's multiplicative updates make of one start.

usage: python sklearn_fits.py > sklearn_fits.json
"""

import json
import warnings

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.decomposition import non_negative_factorization

ROWS, COLUMNS, RANK, ITERATIONS = 12, 15, 3, 30


def matrix(values: NDArray[np.float64]) -> dict[str, object]:
    """Lays a matrix out as the fields of an nmf.Matrix."""
    rows, columns = values.shape
    return {"Rows": rows, "Cols": columns, "Data": [float(f"{x:.7g}") for x in values.T.flat]}


def main() -> None:
    warnings.simplefilter("ignore")
    random = np.random.default_rng(0)
    y, w0, h0 = (
        random.gamma(2, size=shape).round(2) + 0.01 for shape in ((ROWS, COLUMNS), (ROWS, RANK), (RANK, COLUMNS))
    )
    fits = []
    for beta in (0, 0.5, 1, 1.5, 2, 3):
        w, h, _ = non_negative_factorization(
            y,
            w0.copy(),
            h0.copy(),
            n_components=RANK,
            init="custom",
            solver="mu",
            beta_loss=beta,
            max_iter=ITERATIONS,
            tol=0,
        )
        fits.append({"Beta": beta, "W": matrix(w), "H": matrix(h)})
    start = {"Y": matrix(y), "W": matrix(w0), "H": matrix(h0)}
    print(json.dumps({"Version": sklearn.__version__, "Iterations": ITERATIONS, **start, "Fits": fits}))


if __name__ == "__main__":
    main()
