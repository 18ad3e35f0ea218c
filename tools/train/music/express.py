"""What a player adds to written notes: loose timing, intonation, vibrato and swells."""

import random

import numpy as np
from piece import Note, Samples
from scipy.ndimage import gaussian_filter1d

CONTROL_RATE = 210  # points a second in every curve


def loosen(rng: random.Random, notes: list[Note], seconds: float, slack: float) -> list[Note]:
    """Move notes by about slack seconds, and vary their strength."""
    spread, loose = rng.uniform(3, 13), []
    for n in notes:
        late = rng.gauss(0, slack)
        start = max(0.0, n.start + late)
        velocity = int(np.clip(n.velocity + rng.gauss(0, spread), 20, 127))
        if start < seconds - 0.1:
            loose.append(Note(start, min(seconds, max(start + 0.04, n.end + late - 0.005)), n.pitch, velocity))
    return sorted(loose)


def wander(rng: random.Random, points: int, seconds: float) -> Samples:
    """Return noise of unit deviation that changes in about the given time."""
    noise = np.random.default_rng(rng.getrandbits(32)).standard_normal(points)
    smooth = gaussian_filter1d(noise, seconds * CONTROL_RATE)
    return (smooth / smooth.std()).astype(np.float32)


def span(note: Note, points: int) -> tuple[int, Samples]:
    """Return a note's first point, and the seconds since then at each of its points."""
    first, last = int(note.start * CONTROL_RATE), min(points, int(note.end * CONTROL_RATE) + 1)
    return first, np.arange(last - first, dtype=np.float32) / np.float32(CONTROL_RATE)


def bend(rng: random.Random, notes: list[Note], points: int, vibrato: float, sloppy: float) -> Samples:
    """Return a line's distance from its written pitch. All three are in semitones."""
    curve = sloppy * (0.4 * wander(rng, points, 0.15) + 0.15 * wander(rng, points, 0.015))
    phase = np.cumsum(rng.uniform(4.6, 6.8) * (1 + 0.06 * wander(rng, points, 0.3))) * 2 * np.pi / CONTROL_RATE
    delay = rng.uniform(0.03, 0.45)
    for note in notes:
        at, t = span(note, points)
        wave = vibrato * rng.uniform(0.3, 1.3) * np.clip(t / delay - 0.4, 0, 1) * np.sin(phase[at : at + len(t)])
        scoop = rng.gauss(-1, 2.5) * np.exp(-t / rng.uniform(0.02, 0.09))
        fall = rng.gauss(-1, 2) * np.exp((t - t[-1]) / 0.05)
        curve[at : at + len(t)] += wave + sloppy * (rng.gauss(0, 0.8) + scoop + fall)
    return curve.astype(np.float32)


def swell(rng: random.Random, notes: list[Note], points: int) -> Samples:
    """Return a line's loudness in dB, at most 0: phrases, and an arch or a slope on each note."""
    curve = rng.uniform(0.5, 4) * wander(rng, points, 0.8) + rng.uniform(0, 1) * wander(rng, points, 0.05)
    arch, slope = rng.uniform(0, 7), rng.uniform(0, 5)
    for note in notes:
        at, t = span(note, points)
        x = 2 * t / max(0.2, t[-1]) - 1
        curve[at : at + len(t)] += slope * rng.gauss(-0.2, 0.6) * x - arch * rng.random() * x**2
    smooth: Samples = gaussian_filter1d(curve, 2)
    return smooth - smooth.max()
