"""Plays parts on recordings of single notes and single drum hits."""

import random
import re
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from additive import stretch
from audio import pitch_of, read_mono, sample_at, track
from express import CONTROL_RATE, bend, swell
from piece import RATE, Note, Part, Samples
from scipy.signal import butter, iirpeak, lfilter, sosfilt

# For a General MIDI program, the folder of notes that can play it, and by how many semitones
# the whole instrument shrinks: a small cello is a violin.
NOTES = {
    **dict.fromkeys(range(26, 31), ("electric-guitar", 0)), **dict.fromkeys((33, 34, 35), ("electric-bass", 0)),
    40: ("cello", 13), 41: ("cello", 9), 42: ("cello", 0), 73: ("flute", 0),
    **dict.fromkeys(range(64, 68), ("saxophone", 0)),
}  # fmt: skip
# What a drum is called, and the General MIDI keys that it can play.
DRUM_NAMES = (
    ("kick|bass ?drum|^bd_|drum_bass|thump", (35, 36)), ("stick|rim click|snap", (37,)), ("clap", (39,)),
    (r"snare(?!.*roll)|^sn_", (38, 40)), ("tom|conga|bongo", (41, 43, 45, 47, 48, 50)),
    (r"open|hat.*\bop\b", (46,)), ("hh|hat|cymbal_closed|pedal", (42, 44)), ("ride|cymbal_soft", (51, 53, 59)),
    ("crash|splash|china|cymbal", (49, 52, 55, 57)), ("tambourine|maraca", (54, 69, 70)),
)  # fmt: skip

Kit = dict[int, list[list[Path]]]  # for each key, its drums, each with hits from soft to hard


@cache
def read_hit(path: Path) -> Samples:
    samples = read_mono(path)[: 6 * RATE]
    top = np.abs(samples).max() + 1e-9
    hit: Samples = samples[max(0, int(np.argmax(np.abs(samples) > 0.03 * top)) - 30) :] / top
    return hit


@cache
def read_notes(folder: Path) -> list[tuple[float, Samples]]:
    """Return each note that has a clear pitch, with that pitch."""
    notes = []
    for samples in map(read_hit, sorted(folder.iterdir())):
        period, voiced, _ = track(samples[:RATE], 30)
        if voiced.mean() > 0.5:
            notes.append((float(np.median(pitch_of(period[voiced]))), samples))
    return notes


def play_notes(rng: random.Random, folder: Path, part: Part, notes: list[Note], seconds: float) -> Samples:
    name, shrunk = NOTES[part.program]
    bank, shrunk_by = read_notes(folder / name), shrunk + rng.uniform(-3, 3)
    out, points = np.zeros(int(seconds * RATE), np.float32), int(seconds * CONTROL_RATE)
    line = part.role == "line"
    vibrato = rng.choice((0, 0.05, 0.15, 0.3)) if name == "cello" else rng.choice((0, 0, 0.1, 0.25))
    off = stretch(bend(rng, notes, points, vibrato * line, rng.uniform(0.02, 0.12) if line else 0.01))
    release = int(RATE * rng.uniform(0.02, 0.1))
    for n in notes:
        first = int(n.start * RATE)
        length = min(len(out) - first, int((n.end - n.start) * RATE) + release)
        misfit = [abs(p + shrunk_by - n.pitch) + 3 * (len(s) < length) + 2 * rng.random() for p, s in bank]
        pitch, samples = bank[int(np.argmin(misfit))]
        speed = 2 ** ((n.pitch - pitch + off[first : first + length]) / 12)
        envelope = n.velocity / 100 * np.minimum(1, np.arange(length, 0, -1) / release)
        out[first : first + length] += sample_at(samples, np.cumsum(speed, dtype=np.float64)) * envelope
    return out * stretch(10 ** (swell(rng, notes, points) / 20)) if line else out


def kit_of(drums: list[tuple[str, list[Path]]]) -> Kit:
    kit: Kit = {}
    for name, hits in drums:
        for key in next((keys for words, keys in DRUM_NAMES if hits and re.search(words, name.lower())), ()):
            kit.setdefault(key, []).append(hits)
    return kit


def read_hydrogen_kit(folder: Path) -> Kit:
    drums = ElementTree.parse(folder / "drumkit.xml").findall(".//{*}instrument")
    return kit_of(
        [(d.findtext("{*}name", ""), [folder / f.text for f in d.findall(".//{*}filename") if f.text]) for d in drums]
    )


def play_drums(rng: random.Random, kit: Kit, notes: list[Note], seconds: float) -> Samples:
    out, tuning = np.zeros(int(seconds * RATE), np.float32), 2 ** rng.uniform(-0.25, 0.25)
    drums = {key: rng.choice(kit[key]) for key in sorted({n.pitch for n in notes}) if key in kit}
    damping = rng.choice((0, 0, 3, 10))

    @cache
    def tuned(path: Path) -> Samples:
        at = np.arange(0, len(read_hit(path)), tuning)
        return sample_at(read_hit(path), at) * np.exp(-damping * at / RATE).astype(np.float32)

    for n in notes:
        if hits := drums.get(n.pitch):
            first, layer = int(n.start * RATE), np.clip(n.velocity / 128 + rng.gauss(0, 0.1), 0, 0.99) * len(hits)
            hit = tuned(hits[int(layer)])[: len(out) - first]
            out[first : first + len(hit)] += hit * (n.velocity / 127) ** 1.6
    return out


def amplify(rng: random.Random, samples: Samples, drive: float, lowest: float) -> Samples:
    """Play through an overdriven amplifier and its loudspeaker."""
    x = sosfilt(butter(1, lowest * 2 ** rng.uniform(0, 2.5), "highpass", fs=RATE, output="sos"), samples)
    x = np.tanh(x * (drive / (x.std() + 1e-9)) + rng.uniform(0, 0.4))
    x = sosfilt(butter(3, (lowest, rng.uniform(2500, 6000)), "bandpass", fs=RATE, output="sos"), x)
    for _ in range(4):
        x += rng.uniform(-0.7, 1.5) * lfilter(*iirpeak(2 ** rng.uniform(6.7, 12), rng.uniform(1, 5), RATE), x)
    driven: Samples = x.astype(np.float32)
    return driven
