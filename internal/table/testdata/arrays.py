"""Write the NumPy files that package table is tested against.

Run in this folder: python arrays.py
"""

from pathlib import Path

import numpy as np


def main() -> None:
    """Write one 2 x 3 matrix in many types, orders and format versions."""
    matrix = np.array([[0, 1, 2], [3, 100, 127]])
    arrays = {
        "int8": matrix.astype("i1"),
        "int64": matrix.astype("<i8"),
        "uint16-big": matrix.astype(">u2"),
        "float16": matrix.astype("<f2"),
        "float32-fortran": np.asfortranarray(matrix.astype("<f4")),
        "float64-big": matrix.astype(">f8"),
    }
    for name, array in arrays.items():
        np.save(f"{name}.npy", array)
    for version in 2, 3:
        with Path(f"version{version}.npy").open("wb") as file:
            np.lib.format.write_array(file, matrix.astype("<f8"), (version, 0))


if __name__ == "__main__":
    main()
