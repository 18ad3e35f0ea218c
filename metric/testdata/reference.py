"""Write the signals and mir_eval's scores that package metric is tested against.

Run in this folder, with numpy, scipy and mir_eval: python reference.py
"""

import json
import warnings
from pathlib import Path

import mir_eval
import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

Signals = NDArray[np.float64]  # stems x samples x channels
SAMPLES = 8000  # three blocks of the Go code


def make(stems: int, channels: int, seed: int) -> tuple[Signals, Signals]:
    """Return true stems, and stems with echo, leakage and noise, as 16-bit values."""
    rng = np.random.default_rng(seed)
    truths = rng.normal(size=(stems, SAMPLES, channels))
    for i in range(stems):
        resonance = [1, -1.8 * np.cos(0.3 + 0.5 * i), 0.81]
        truths[i] = lfilter([300 / (1 + i)], resonance, truths[i], axis=0)
    leakage = np.eye(stems) + rng.uniform(0.02, 0.3, (stems, stems))
    estimates = np.einsum("ij,jtc->itc", leakage, truths)
    estimates += 0.3 * np.roll(estimates, 40, axis=1)[:, :, ::-1]
    estimates += 0.1 * np.roll(estimates, 600, axis=1)  # too late for the filters
    estimates += rng.normal(scale=30, size=estimates.shape)
    return truths.round(), np.roll(estimates, 1, axis=0).round()


def si_sdr(truth: Signals, estimate: Signals) -> float:
    """Return the scale-invariant SDR in dB."""
    target = truth * np.sum(truth * estimate) / np.sum(truth**2)
    return float(10 * np.log10(np.sum(target**2) / np.sum((estimate - target) ** 2)))


def score(truths: Signals, estimates: Signals) -> dict[str, object]:
    """Return the best pairing and its scores."""
    if truths.shape[2] == 1:
        sdr, sir, sar, order = mir_eval.separation.bss_eval_sources(truths[..., 0], estimates[..., 0])
    else:
        sdr, _, sir, sar, order = mir_eval.separation.bss_eval_images(truths, estimates)
    scores = []
    for i, truth in enumerate(truths):
        own = si_sdr(truth, estimates[order[i]])
        gain = own - si_sdr(truth, truths.sum(axis=0))
        row = {"SISDR": own, "Gain": gain, "SDR": sdr[i], "SIR": sir[i], "SAR": sar[i]}
        scores.append({name: round(value, 5) for name, value in row.items()})
    medians = median_sdr(truths, estimates[order])
    return {"Channels": truths.shape[2], "Pairing": order.tolist(), "Scores": scores, "Medians": medians}


def median_sdr(truths: Signals, estimates: Signals) -> list[float]:
    """Return the median framewise SDR at 1500 Hz, with the first true stem silent in the second second."""
    second = 1500
    truths = truths.copy()
    truths[0, second : 2 * second] = 0
    sdr = mir_eval.separation.bss_eval_images_framewise(truths, estimates, window=second, hop=second)[0]
    return [round(float(median), 5) for median in np.nanmedian(sdr, axis=1)]


def main() -> None:
    """Write NAME.s16, the true stems and then the stems, and NAME.json."""
    warnings.simplefilter("ignore", FutureWarning)
    for name, stems, channels in ("mono", 3, 1), ("stereo", 2, 2):
        truths, estimates = make(stems, channels, seed=stems)
        np.concatenate([truths, estimates]).astype("<i2").tofile(f"{name}.s16")
        text = json.dumps(score(truths, estimates), indent=1)
        Path(f"{name}.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
