"""Makes recorded syllables, sung or spoken, sing any tune.

Each note takes a syllable and stretches its vowel. The syllable is cut into its single
periods, which are laid out again at the pitch of the tune (pitch-synchronous overlap-add).
That keeps the roughness of speech, so for a clearer voice the vowels are sums of harmonics
under the syllable's spectral envelope.
"""

import itertools
import random
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from additive import STEP, contour, oscillate, partials, stretch
from audio import HOP, pitch_of, read_mono, sample_at, track
from express import CONTROL_RATE, bend, span, wander
from piece import RATE, Note, Samples
from scipy import fft
from scipy.ndimage import gaussian_filter1d, map_coordinates, uniform_filter1d
from scipy.signal import find_peaks

ENVELOPE_SIZE = 512


@dataclass
class Syllable:
    samples: Samples
    period: Samples  # these three have a value every HOP samples
    voiced: np.ndarray
    level: Samples

    @cached_property
    def pulses(self) -> np.ndarray:
        """The position of each glottal pulse: where the fundamental has the phase of the most energy."""
        at = np.arange(len(self.samples))
        turns = np.cumsum(1 / np.interp(at / HOP, np.arange(len(self.period)), self.period))
        width = int(2 * np.median(self.period))
        lag = uniform_filter1d(uniform_filter1d(self.samples * np.exp(-2j * np.pi * turns), width), width)
        turns = np.maximum.accumulate(turns + np.unwrap(np.angle(lag)) / (2 * np.pi))
        turns += np.angle(np.diff(self.samples, prepend=0) ** 2 @ np.exp(-2j * np.pi * turns)) / (2 * np.pi)
        return np.interp(np.arange(np.floor(turns[0]), turns[-1] + 1), turns, at)

    def envelope(self) -> Samples:
        """Return the spectrum in dB without the ripple of its harmonics, frames by bins of ENVELOPE_SIZE."""
        padded = np.pad(self.samples, (ENVELOPE_SIZE // 2, ENVELOPE_SIZE))
        frames = np.lib.stride_tricks.sliding_window_view(padded, ENVELOPE_SIZE)[::HOP][: len(self.period)]
        power = abs(fft.rfft(frames * np.hanning(ENVELOPE_SIZE))) ** 2
        for _ in range(2):
            power = uniform_filter1d(power, max(2, round(ENVELOPE_SIZE / np.median(self.period))), mode="mirror")
        return (10 * np.log10(np.maximum(power, 1e-7 * power.max()))).astype(np.float32)


def syllables_of(path: Path) -> list[Syllable]:
    """Cut a recording at the dips of its level."""
    samples = read_mono(path)
    period, voiced, level = track(samples, 65)
    db = gaussian_filter1d(20 * np.log10(level + 1e-6), 1.5)
    cuts, syllables = [0, *find_peaks(-db, prominence=4)[0], len(db)], []
    for first, last in itertools.pairwise(cuts):
        loud = first + np.flatnonzero(db[first:last] > db.max() - 30)
        if len(loud) < 9:
            continue
        own = slice(loud[0], min(loud[-1] + 1, loud[0] + 200))
        usual = np.median(period[own][voiced[own]]) if voiced[own].any() else 1
        sure = voiced[own] & (abs(np.log2(period[own] / usual)) < 0.4)
        if (
            sure.sum() >= 9
            and level[own] ** 2 @ sure > 0.75 * level[own] @ level[own]
            and db[own].max() > db.max() - 15
        ):
            steady = np.interp(np.arange(len(sure)), np.flatnonzero(sure), period[own][sure]).astype(np.float32)
            top = level[own].max()
            syllables.append(Syllable(samples[own.start * HOP : own.stop * HOP] / top, steady, sure, level[own] / top))
    return syllables


@dataclass
class Singer:
    files: list[Path]

    @cached_property
    def syllables(self) -> list[Syllable]:
        return [s for path in self.files for s in syllables_of(path)]

    @cached_property
    def pitch(self) -> float:
        return float(np.median([np.median(pitch_of(s.period)) for s in self.syllables]))

    def sing(self, rng: random.Random, notes: list[Note], seconds: float) -> tuple[Samples, list[Note]]:
        """Return the song, and its notes as they are sung: joined, and in the singer's octave."""
        # Reading a syllable more slowly makes a larger throat.
        size = 2 ** (rng.uniform(-0.42, -0.2) if self.pitch > 56 and rng.random() < 0.4 else rng.uniform(-0.12, 0.14))
        wanted = np.clip(self.pitch + 12 * np.log2(size) + rng.uniform(3, 15), 54, 70)
        octaves = round((wanted - np.median([n.pitch for n in notes])) / 12)
        notes = [n._replace(pitch=n.pitch + 12 * octaves) for n in notes]
        joined = [a._replace(end=b.start) if b.start - a.end < 0.25 else a for a, b in itertools.pairwise(notes)]
        notes, points = [*joined, notes[-1]], int(seconds * CONTROL_RATE)
        pitch, gate = contour(rng, notes, points, rng.uniform(0.015, 0.06), rng.uniform(0.008, 0.03))
        loose = rng.choice((0.12, 0.25, 0.5, 1, 1))  # some sing straight, or are tuned afterwards
        pitch += loose * gestures(rng, notes, points)
        pitch += loose * bend(
            rng, notes, points, rng.choice((0, 0.05, 0.2, 0.4, 0.7)), rng.choice((0.08, 0.15, 0.25, 0.4))
        )
        pitch += rng.uniform(0.01, 0.08) * wander(rng, points, 0.01)
        text, place = self.recite(rng, notes, points)

        def along(curve: np.ndarray) -> np.ndarray:
            return np.interp(place / HOP, np.arange(len(curve)), curve)

        spoken = pitch_of(along(text.period))
        pitch += rng.uniform(0, 0.6) * gaussian_filter1d(np.clip(spoken - gaussian_filter1d(spoken, 14), -1.5, 1.5), 3)
        even = np.maximum(along(text.level), 0.15) ** -rng.uniform(0.1, 0.7)  # singers hold their level
        sung = overlap_add(rng, text, place, pitch, size)
        if rng.random() < 0.5:
            hz, voiced = partials(pitch)[:28], gaussian_filter1d(along(text.voiced), 2)
            bins = np.minimum(hz / size * ENVELOPE_SIZE / RATE, ENVELOPE_SIZE // 2)
            db = map_coordinates(text.envelope(), np.broadcast_arrays(place / HOP, bins), order=1, mode="nearest")
            db = gaussian_filter1d(db, rng.uniform(2, 6)) - rng.uniform(-3, 4) * np.log2(hz / hz[0])
            vowels = oscillate(hz, db, (1.4 * voiced * gaussian_filter1d(along(text.level), 3)).astype(np.float32))
            sung = vowels + sung * stretch(1 - voiced * rng.uniform(0.85, 1))
        return sung * stretch(gaussian_filter1d(even, 3) * np.sqrt(gate)), notes

    def warble(self, rng: random.Random, notes: list[Note], seconds: float) -> Samples:
        """Play whole recordings faster and slower to follow the tune. The throat changes with the pitch, but nothing else does."""
        points, middle = int(seconds * CONTROL_RATE), np.median([n.pitch for n in notes])
        pitch, _ = contour(rng, notes, points, rng.uniform(0.015, 0.06), 0.02)
        pitch = rng.uniform(0.5, 1) * (pitch - middle) + rng.uniform(-9, 6) + gestures(rng, notes, points)
        speed = stretch(2 ** ((pitch + bend(rng, notes, points, rng.choice((0, 0.2, 0.4, 0.7)), 0.15)) / 12))
        out, at = np.zeros(len(speed), np.float32), 0
        while at < len(out):
            x = read_mono(rng.choice(self.files))
            loud = np.flatnonzero(abs(x) > 0.05 * abs(x).max())
            positions = loud[0] + np.cumsum(speed[at : at + int(rng.uniform(1, 5) * RATE)], dtype=np.float64)
            phrase = sample_at(x, positions[positions < loud[-1]])
            edges = np.minimum(1, np.minimum(np.arange(len(phrase)) / 200, np.arange(len(phrase), 0, -1) / 1200))
            out[at : at + len(phrase)] = phrase * edges / abs(x).max()
            at += len(phrase) + int(rng.choice((0.001, 0.001, rng.uniform(0, 0.8))) * RATE)
        return out

    def recite(self, rng: random.Random, notes: list[Note], points: int) -> tuple[Syllable, np.ndarray]:
        """Return syllables joined into one, and the position in it at each point of the line."""
        spans: list[tuple[float, float]] = []
        wordy, flowing = rng.uniform(0, 0.6), rng.uniform(0.1, 0.5)
        for n in notes:
            if spans and n.start - spans[-1][1] < 0.03 and rng.random() < flowing:  # one syllable, two notes
                spans[-1] = spans[-1][0], n.end
            elif n.end - n.start > 0.36 and rng.random() < wordy:
                spans += [(n.start, (n.start + n.end) / 2), ((n.start + n.end) / 2, n.end)]
            else:
                spans.append((n.start, n.end))
        chosen, pulses, place, offset = [], [], np.zeros(points), 0
        for start, end in spans:
            first, frames = int(start * CONTROL_RATE), (end - start) * RATE / HOP
            some = rng.choices(self.syllables, k=3)
            s = some[int(np.argmin([abs(np.log(len(s.level) / frames)) for s in some]))]
            vowel = s.voiced * s.level**3
            lasts = max(0.7, min(1, frames / len(vowel))) + max(0, frames - len(vowel)) * vowel / vowel.sum()
            at = np.interp(np.arange(points - first) * STEP / HOP, np.cumsum(lasts) - lasts, np.arange(len(lasts)))
            place[first:] = offset + HOP * at
            chosen.append(s)
            pulses.append(offset + s.pulses)
            offset += HOP * len(s.level)
        text = Syllable(
            np.concatenate([np.pad(s.samples, (0, HOP * len(s.level) - len(s.samples))) for s in chosen]),
            *(np.concatenate([getattr(s, curve) for s in chosen]) for curve in ("period", "voiced", "level")),
        )
        text.pulses = np.concatenate(pulses)
        return text, place


def gestures(rng: random.Random, notes: list[Note], points: int) -> Samples:
    """Return how a singer slides up into notes, lets them fall, and drifts, in semitones."""
    curve, depth = rng.uniform(0.05, 0.3) * wander(rng, points, 0.1), rng.uniform(0.3, 2)
    for note in notes:
        at, t = span(note, points)
        scoop = rng.choice((0, 1, 1)) * rng.gauss(1, 0.8) * np.exp(-t / rng.uniform(0.04, 0.18))
        fall = rng.choice((0, 0, 1)) * rng.gauss(1, 0.8) * np.exp((t - t[-1]) / rng.uniform(0.04, 0.15))
        curve[at : at + len(t)] -= depth * (scoop + fall)
    smooth: Samples = gaussian_filter1d(curve, 4)
    return smooth


def overlap_add(rng: random.Random, text: Syllable, place: np.ndarray, pitch: Samples, size: float) -> Samples:
    """Sound the text at the given place and pitch of each point."""
    hz = stretch(440 * 2 ** ((pitch - 69) / 12))
    turns, now = np.cumsum(hz, dtype=np.float64) / RATE, np.arange(len(hz))
    times = np.interp(np.arange(int(turns[-1]) + 2), turns, now)  # of the new pulses
    source = np.interp(times / STEP, np.arange(len(place)), place)
    nearest = text.pulses[np.interp(source, text.pulses, np.arange(len(text.pulses))).round().astype(int)]
    voiced = text.voiced[np.minimum(source / HOP, len(text.voiced) - 1).astype(int)]
    noise, rough = np.random.default_rng(rng.getrandbits(32)), rng.choice((0, 0, 0, 0.02, 0.05, 0.12))
    source = np.where(voiced, nearest + 3 * rough * noise.standard_normal(len(times)), source)
    strength = (1 + rough * noise.standard_normal(len(times))).astype(np.float32)
    k = turns.astype(np.intp)
    fade = np.sin(np.pi / 2 * (turns - k).astype(np.float32)) ** 2
    before, after = (strength[i] * sample_at(text.samples, source[i] + (now - times[i]) * size) for i in (k, k + 1))
    sung: Samples = before * (1 - fade) + after * fade
    return sung
