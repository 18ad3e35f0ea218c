"""Prints the operations a second of NumPy's large float32 matrix product, best of five."""

import time

import numpy as np

SIZE = 4096


def main() -> None:
    a, b, product = np.random.default_rng(0).random((3, SIZE, SIZE), dtype=np.float32)
    times = []
    for _ in range(5):
        start = time.perf_counter()
        np.matmul(a, b, out=product)
        times.append(time.perf_counter() - start)
    print(2 * SIZE**3 / min(times))


if __name__ == "__main__":
    main()
