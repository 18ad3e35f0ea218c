"""Makes the transcriber's cases: stems as the product hears them, with their notes.

usage: transcribed.py ROWS MUSIC CASES FOLDER

ROWS is the program tools/train/rows, and MUSIC is what render.py wrote. A case is an array of float16, with
a line for each frame: its rows, how surely each key starts and sounds there, and whether it is speech.
What is not known is -1. What is there already stays.
"""

import random
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
import struck
from audio import HOP, pitch_of, read_mono, track
from express import loosen
from piece import RATE, Note, Samples
from sampler import FONTS, HELD_OUT_FONT, Sampler
from scipy.ndimage import maximum_filter1d, median_filter, minimum_filter1d
from scipy.signal import oaconvolve

SECONDS, LOWEST, KEYS, ROWS = 20, 21, 88, 600
FRAME = 512  # samples from one frame to the next, at any rate near RATE
# How often each kind of case is made.
KINDS = {"piano": 19, "guitar": 10, "stem": 27, "band": 8, "voice": 17, "phrases": 15, "talk": 8, "drums": 5}


class Stem(NamedTuple):
    samples: Samples
    notes: list[Note] | None  # None for real singing, whose pitch is followed instead
    leak: Samples | None = None
    spoken: float = 0


def even(samples: Samples) -> Samples:
    level: Samples = samples / (samples.std() + 1e-9)
    return level


def read_part(path: Path) -> Stem:
    table = path.with_suffix(".csv")
    pitched = table.exists() and "drum" not in path.name
    rows = np.loadtxt(table, delimiter=",", ndmin=2) if pitched else np.zeros((0, 4))
    return Stem(even(read_mono(path)), [Note(a, b, int(pitch), int(force)) for a, b, pitch, force in rows])


class Maker:
    def __init__(self, program: Path, music: Path, sampler: Sampler) -> None:
        self.rows = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.sampler, self.fonts = sampler, [HELD_OUT_FONT] if music.name == "valid" else [*FONTS]
        self.rooms = [soundfile.read(p, RATE * 2, dtype="float32", always_2d=True)[0] for p in music.glob("../rooms/*")]
        self.played = sorted(music.glob("played/*/*.wav"))
        self.real = {kind: sorted(music.glob(f"{kind}/*/*.wav")) for kind in ("phrases", "talk")}

    def stem(self, rng: random.Random, kind: str) -> Stem:
        if kind in ("piano", "guitar"):
            written = (struck.piano if kind == "piano" else struck.guitar)(rng, SECONDS)
            notes = struck.playable(loosen(rng, written, SECONDS, rng.uniform(0.002, 0.015)))
            font = rng.choice(self.fonts[:3] * 3 + self.fonts)
            return Stem(struck.play(rng, self.sampler, font, notes, SECONDS, kind == "piano"), notes)
        if kind in self.real:
            samples, backing = read_mono(rng.choice(self.real[kind])), read_mono(rng.choice(self.played))
            if rng.random() < 0.5:  # a deeper voice
                samples = soxr.resample(samples, rng.uniform(0.6, 0.9) * RATE, RATE)[: len(samples)]
            return Stem(samples, None, backing, kind == "talk")
        if kind == "drums":
            kit = rng.choice([p for p in self.played if "kick" in p.name]).parent.glob("*-drum-*.wav")
            return Stem(np.sum([rng.uniform(0.4, 1) * read_mono(p) for p in sorted(kit)], axis=0), [])
        lead = rng.choice([p for p in self.played if "drum" not in p.name and ("voice" in p.name) == (kind == "voice")])
        paths = [p for p in sorted(lead.parent.glob("*.wav")) if p != lead]
        others = [read_part(p) for p in rng.sample(paths, min(len(paths), 4 if kind == "band" else 2))]
        own, rest = read_part(lead), sum(rng.uniform(0.3, 1) * part.samples for part in others)
        if kind == "band":
            return Stem(own.samples + rest, [n for part in (own, *others) for n in part.notes or []])
        return own._replace(leak=rest if isinstance(rest, np.ndarray) else None)

    def sound(self, rng: random.Random, stem: Stem) -> Samples:
        """Return a stem in a room, with what a separation leaves of the other parts."""
        samples = even(stem.samples)
        if stem.leak is not None and rng.random() < 0.6:
            wavering = np.interp(np.arange(len(samples)), np.arange(80) * RATE / 4, [rng.random() for _ in range(80)])
            samples = samples + 10 ** rng.uniform(-1.4, -0.5) * (wavering**2 * even(stem.leak)).astype(np.float32)
        if rng.random() < 0.75:
            room = rng.choice(self.rooms)[:, 0]
            room = room[np.argmax(abs(room)) :]
            samples = samples + 10 ** rng.uniform(-1, 0.3) * even(oaconvolve(samples, room)[: len(samples)])
        return samples.astype(np.float32)

    def hear(self, samples: Samples, rate: int) -> Samples:
        assert self.rows.stdin and self.rows.stdout
        self.rows.stdin.write(np.array([rate, len(samples)], np.int32).tobytes() + samples.tobytes())
        self.rows.stdin.flush()
        frames = int(np.frombuffer(self.rows.stdout.read(4), np.int32)[0])
        return np.frombuffer(self.rows.stdout.read(4 * frames * ROWS), np.float32).reshape(frames, ROWS)

    def case(self, rng: random.Random, kind: str) -> np.ndarray:
        stem, semitones = self.stem(rng, kind), rng.randint(-2, 2)
        shift = semitones + float(np.clip(rng.gauss(0, 0.2 if kind == "voice" else 0.1), -0.45, 0.45))
        rows = self.hear(self.sound(rng, stem), round(RATE * 2 ** (shift / 12)))
        if stem.notes is None:
            starts, sounds = followed(stem.samples, len(rows), shift)
        elif kind == "voice":
            starts, sounds = sung(stem.samples, stem.notes, len(rows), semitones)
        else:
            starts, sounds = rolls(stem.notes, len(rows), semitones)
        spoken = np.full(len(rows), -1 if kind == "voice" else stem.spoken)  # those singers are made of speech
        return np.c_[rows / (rows.max() + 1e-20), starts, sounds, spoken].astype(np.float16)


def rolls(notes: list[Note], frames: int, semitones: int) -> tuple[np.ndarray, np.ndarray]:
    starts, sounds, t = np.zeros((frames, KEYS)), np.zeros((frames, KEYS)), np.arange(frames)
    for n in notes:
        if 0 <= (key := n.pitch + semitones - LOWEST) < KEYS:
            first, last = n.start * RATE / FRAME, n.end * RATE / FRAME
            starts[:, key] = np.maximum(starts[:, key], np.clip(1.5 - abs(t - first), 0, 1))
            sounds[round(first) : round(last) + 1, key] = 1
    return starts, sounds


def sung(samples: Samples, notes: list[Note], frames: int, semitones: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the rolls of a made-up singer. A note starts with its vowel, and may have a second syllable halfway."""
    _, voiced, level = track(samples, 65)
    vowels = []
    for n in notes:
        first = min(round(n.start * RATE / HOP), len(level) - 1)
        head = (level * voiced)[first : first + 1 + int(min(0.25, (n.end - n.start) / 2) * RATE / HOP)]
        late = np.argmax(head[np.argmin(head[:6]) :] >= 0.5 * head.max()) + np.argmin(head[:6])
        vowels.append(n._replace(start=n.start + (late * HOP / RATE if head[:6].min() < 0.5 * head.max() else 0)))
    starts, sounds = rolls(vowels, frames, semitones)
    for n in (n for n in notes if n.end - n.start > 0.36):
        middle = round((n.start + n.end) / 2 * RATE / FRAME)
        starts[middle - 1 : middle + 5][sounds[middle - 1 : middle + 5] > 0] = -1
    return starts, sounds


def followed(samples: Samples, frames: int, shift: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the rolls of a real voice, from its pitch without the vibrato.

    A note starts with a vowel after a break, and none does where the pitch and the level are steady.
    """
    period, voiced, level = track(samples, 65)
    at = np.minimum(np.arange(frames) * FRAME // HOP, len(period) - 1)
    pitch = median_filter(pitch_of(period), 21)[at] + shift - LOWEST
    keys = np.clip(1.5 - 2 * abs(np.arange(KEYS) - pitch[:, None]), 0, 1)
    loud, vowel = level[at] > 0.05 * np.percentile(level, 95), (level * voiced)[at]
    sounds = np.where((voiced[at] & loud)[:, None], keys, np.where(loud, -1, 0)[:, None])
    steady = minimum_filter1d(vowel, 7) > 0.5 * maximum_filter1d(vowel, 7)
    steady &= maximum_filter1d(pitch, 7) - minimum_filter1d(pitch, 7) < 0.6
    doubtful = ~steady[:, None] & (maximum_filter1d(maximum_filter1d(sounds, 11, axis=0), 3) > 0)
    starts = np.where(doubtful, -1.0, 0)
    for t in range(2, frames - 7):
        half = 0.5 * vowel[t : t + 5].max()
        if vowel[t] >= half > vowel[t - 1] and vowel[t - 2] < 0.6 * half and sounds[t + 1 : t + 7].max(1).min() > 0:
            starts[t - 1 : t + 1] = keys[t + 5]
    return starts, sounds


def main(program: Path, music: Path, cases: int, folder: Path) -> None:
    sampler = Sampler()
    for name, count in (("valid", 1 + cases // 60), ("train", cases)):
        maker = Maker(program, music / name, sampler)
        kinds = {kind: often for kind, often in KINDS.items() if maker.real.get(kind, True)}
        (folder / name).mkdir(parents=True, exist_ok=True)
        for i in range(count):
            rng = random.Random(f"{name} {i}")
            kind = rng.choices([*kinds], [*kinds.values()])[0]
            if not (path := folder / name / f"{i:05}-{kind}.npy").exists():
                np.save(folder / "draft.npy", maker.case(rng, kind))
                (folder / "draft.npy").rename(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]))
