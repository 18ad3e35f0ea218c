"""Reading recordings, and following their pitch."""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from piece import RATE, Samples
from scipy import fft
from scipy.ndimage import median_filter

HOP = 210  # samples from one reading of the pitch to the next


def read(path: Path) -> Samples:
    """Return a file's samples by channels, at RATE."""
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    resampled: Samples = soxr.resample(samples, rate, RATE)
    return resampled


def read_mono(path: Path) -> Samples:
    mono: Samples = read(path).mean(axis=1)
    return mono


def sample_at(x: Samples, positions: np.ndarray) -> Samples:
    """Interpolate between samples, cubically. Outside x there is silence."""
    padded, positions = np.pad(x, 4), np.clip(positions + 4, 1, len(x) + 5)
    i = positions.astype(np.intp)
    f, (a, b, c, d) = (positions - i).astype(np.float32), (padded[i + k] for k in range(-1, 3))
    values: Samples = b + 0.5 * f * (c - a + f * (2 * a - 5 * b + 4 * c - d + f * (3 * (b - c) + d - a)))
    return values


def track(x: Samples, lowest: float) -> tuple[Samples, np.ndarray, Samples]:
    """Return the period in samples, whether there is one, and the level, every HOP samples.

    This is YIN (de Cheveigné and Kawahara, 2002), for pitches from the lowest, in Hz.
    """
    size = int(RATE / lowest) + 2
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(x, size), 2 * size)[::HOP]
    n = fft.next_fast_len(2 * size, True)
    products = fft.irfft(fft.rfft(frames, n) * fft.rfft(frames[:, :size], n).conj(), n)[:, :size]
    sums = np.cumsum(np.pad(frames**2, ((0, 0), (1, 0))), axis=1)
    energy = sums[:, size:-1] - sums[:, :size]
    difference = np.maximum(energy[:, :1] + energy - 2 * products, 0) + 1e-12
    d = difference * np.arange(size) / np.cumsum(difference, axis=1)
    d[:, :8] = 2
    dips = (d[:, 1:-1] <= d[:, :-2]) & (d[:, 1:-1] <= d[:, 2:]) & (d[:, 1:-1] < d.min(axis=1, keepdims=True) + 0.07)
    lag, row = dips.argmax(axis=1) + 1, np.arange(len(d))
    before, at, after = (d[row, lag + k] for k in (-1, 0, 1))
    period = np.maximum(8, lag + np.clip((before - after) / (2 * (before - 2 * at + after) + 1e-9), -1, 1))
    level = np.sqrt(np.maximum(energy[:, size // 2], 0) / size)
    return median_filter(period, 3).astype(np.float32), at < 0.3, level


def pitch_of(period: np.ndarray) -> Samples:
    """Return the MIDI pitch of periods in samples."""
    return (69 + 12 * np.log2(RATE / 440 / period)).astype(np.float32)


def key_of(tracks: list[Samples]) -> float:
    """Return the tonic of the major scale that suits the tracks best, in semitones above C, with their tuning."""
    size, steps = 8192, 10  # to a semitone
    bins = np.arange(50, 750)
    place = np.round(steps * pitch_of(size / bins)).astype(int) % (12 * steps)
    chroma = np.zeros(12 * steps)
    for samples in tracks:
        mono = samples.reshape(len(samples), -1).sum(axis=1)
        spectra = np.fft.rfft(mono[: len(mono) // size * size].reshape(-1, size) * np.hanning(size))
        power = (abs(spectra[:, bins]) ** 2).sum(axis=0)
        chroma += np.bincount(place, power / (power.sum() + 1e-20), len(chroma))
    scale = (steps * np.array([0, 2, 4, 5, 7, 9, 11]))[:, None] + np.arange(-2, 3)
    fits = [np.roll(chroma, -tonic)[scale].sum(axis=0) @ (1, 2, 3, 2, 1) for tonic in range(len(chroma))]
    return int(np.argmax(fits)) / steps
