"""Singers and imaginary instruments, as sums of harmonics under a moving spectral envelope.

Sound fonts have no singing, and only a few fixed recordings of each instrument.
"""

import random

import numpy as np
from express import CONTROL_RATE, bend, span, swell, wander
from piece import RATE, Note, Samples
from scipy.ndimage import gaussian_filter1d
from scipy.signal import butter, sosfilt

STEP = RATE // CONTROL_RATE
# The first three formants of a man's vowels, and of a hum, in Hz.
VOWELS = (
    (730, 1090, 2440), (270, 2290, 3010), (300, 870, 2240), (530, 1840, 2480), (570, 840, 2410),
    (660, 1720, 2410), (640, 1190, 2390), (390, 1990, 2550), (490, 1350, 1690), (250, 1200, 2500),
)  # fmt: skip


def contour(rng: random.Random, notes: list[Note], points: int, glide: float, edge: float) -> tuple[Samples, Samples]:
    """Return a line's pitch and amplitude, with glides and edges of the given seconds."""
    pitch, gate = np.full(points, notes[0].pitch, np.float32), np.zeros(points, np.float32)
    dip = rng.uniform(0.2, 1)
    for note in notes:
        at, t = span(note, points)
        pitch[max(0, at - 2) :] = note.pitch
        gate[at : at + len(t)] = note.velocity / 100 * (1 - dip * np.exp(-t / (edge * rng.uniform(1, 3))))
    gate = gaussian_filter1d(gate, edge * CONTROL_RATE / 2) * 10 ** (swell(rng, notes, points) / 20)
    return gaussian_filter1d(pitch, glide * CONTROL_RATE), gate


def stretch(curve: np.ndarray) -> Samples:
    """Interpolate a curve to one value a sample."""
    ramp = np.linspace(0, 1, STEP, endpoint=False, dtype=np.float32)
    points = curve.astype(np.float32)
    samples: Samples = (points[:, None] + np.diff(points, append=points[-1])[:, None] * ramp).ravel()
    return samples


def partials(pitch: Samples) -> Samples:
    """Return the frequencies, harmonics by points, that matter for a line."""
    count = min(40, int(9000 / (440 * 2 ** ((np.median(pitch) - 69) / 12))))
    return (np.arange(1, max(count, 3) + 1)[:, None] * 440 * 2 ** ((pitch - 69) / 12)).astype(np.float32)


def oscillate(hz: Samples, db: Samples, gate: Samples) -> Samples:
    """Add up the harmonics, whose levels in dB give the timbre but not the loudness."""
    amplitude = 10 ** (db / 20) * (hz < 0.48 * RATE)
    amplitude *= gate / (1e-9 + np.linalg.norm(amplitude, axis=0))
    phase = (np.cumsum(stretch(hz[0]), dtype=np.float64) / RATE % 1 * 2 * np.pi).astype(np.float32)
    out = np.zeros_like(phase)
    for h, curve in enumerate(amplitude, 1):
        out += stretch(curve) * np.sin(h * phase + h * h)
    return out


def hiss(rng: random.Random, level: Samples, low: float, high: float) -> Samples:
    noise = np.random.default_rng(rng.getrandbits(32)).standard_normal(len(level) * STEP)
    band = sosfilt(butter(2, (low, high), "bandpass", fs=RATE, output="sos"), noise)
    return (band / band.std()).astype(np.float32) * stretch(level)


def sing(rng: random.Random, notes: list[Note], seconds: float) -> Samples:
    points = int(seconds * CONTROL_RATE)
    pitch, gate = contour(rng, notes, points, rng.uniform(0.012, 0.05), rng.uniform(0.015, 0.04))
    pitch += bend(rng, notes, points, rng.choice((0.05, 0.2, 0.4, 0.7)), rng.uniform(0.12, 0.5))
    formants = np.tile(np.array(VOWELS[0], np.float32)[:, None], points)
    consonants = np.zeros((2, points), np.float32)
    for note in notes:
        at, t = span(note, points)
        for start in [at, at + len(t) // 2][: rng.choice((1, 1, 2))]:
            formants[:, start:] = np.array(rng.choice(VOWELS))[:, None]
        if rng.random() < 0.55:
            before = slice(max(0, at - rng.randint(4, 18)), at + 2)
            consonants[rng.randrange(2), before] = rng.uniform(0, 0.25) * gate[at : at + len(t)].max()
            gate[before] *= rng.uniform(0, 0.4)
    size = float(np.interp(np.median(pitch), (50, 70), (1, 1.18))) * rng.uniform(0.93, 1.1)
    gate, hz = gaussian_filter1d(gate, 1.5), partials(pitch)
    effort = rng.uniform(-10, -3) + 1.2 * wander(rng, points, 0.2) + 2 * gate / gate.max()  # dB an octave
    db = effort * np.log2(hz / hz[0]) + 0.9 * np.minimum(hz / 1000, 5) ** 2  # the square stands for higher formants
    for i, centre in enumerate((*gaussian_filter1d(formants, rng.uniform(4, 10)), 3400, 4400)):
        x, width = hz / (size * centre), rng.uniform(0.8, 1.8) * (90 + 45 * i) / centre
        db -= 10 * np.log10((1 - x**2) ** 2 + (x * width) ** 2)
    db = np.maximum(db, db.max(axis=0) - rng.uniform(30, 50) - hz / 500)
    db += np.array([1.5 * wander(rng, points, 0.03) for _ in hz])
    breath = hiss(rng, gate * rng.uniform(0.005, 0.06), 600, 5000)
    soft = gaussian_filter1d(consonants, 2)
    return oscillate(hz, db, gate) + breath + hiss(rng, soft[0], 4500, 10500) + hiss(rng, soft[1], 1800, 6000)


def play(rng: random.Random, notes: list[Note], seconds: float, bowed: bool) -> Samples:
    """Play a line on a new wind or bowed instrument."""
    points = int(seconds * CONTROL_RATE)
    pitch, gate = contour(rng, notes, points, rng.uniform(0.002, 0.012), rng.uniform(0.008, 0.04))
    vibrato = rng.choice((0, 0.05, 0.15, 0.25, 0.35)) if bowed else rng.choice((0, 0, 0.05, 0.15))
    pitch += bend(rng, notes, points, vibrato, rng.uniform(0.03, 0.12))
    hz = partials(pitch)
    corner = max(250.0, float(np.median(hz[0])) * 2 ** rng.uniform(0, 2.5))
    brightness = corner * (gate / gate.max() + 0.05) ** rng.uniform(0, 0.5)
    db = -rng.uniform(5, 11 if bowed else 22) * np.log10(1 + (hz / brightness) ** 2)
    db -= rng.uniform(0, 10) * np.log10(1 + (0.6 * corner / hz) ** 2)
    octaves = np.linspace(5, 14, 900)
    body = rng.uniform(2, 5) * wander(rng, 900, 0.12) + (5 if bowed else 1.5) * wander(rng, 900, 0.015)
    db += np.interp(np.log2(hz), octaves, body)
    if not bowed and rng.random() < 0.3:  # a closed pipe lacks its low even harmonics
        db[1::2] -= rng.uniform(12, 28) / (1 + (hz[1::2] / 1500) ** 4)
    db += np.array([rng.uniform(0.5, 2) * wander(rng, points, 0.12) for _ in hz])
    return oscillate(hz, db, gate) + hiss(rng, gate * rng.uniform(0.002, 0.03), 500, 6000)


def boom(rng: random.Random, notes: list[Note], seconds: float) -> Samples:
    """Play a bass line on a tuned 808: a sine that drops into its pitch, dies away, and may be saturated."""
    out = np.zeros(int(seconds * RATE), np.float32)
    drop, settle, decay = rng.uniform(0, 1), rng.uniform(0.005, 0.04), 2 ** rng.uniform(-1.6, 1.5)
    for note in notes:
        first = int(note.start * RATE)
        t = np.arange(min(len(out), int(note.end * RATE)) - first) / RATE
        hz = 440 * 2 ** ((note.pitch - 69) / 12) * (1 + drop * np.exp(-t / settle))
        envelope = note.velocity / 100 * np.exp(-t / decay) * np.minimum(1, (t[-1] - t) / 0.015)
        out[first : first + len(t)] = np.sin(2 * np.pi * np.cumsum(hz) / RATE) * envelope
    saturated: Samples = np.tanh(out * rng.choice((0.05, 0.05, 1, 2, 5)))
    return saturated
