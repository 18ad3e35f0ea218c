"""What a piece of training music is before it is played."""

import random
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import numpy.typing as npt

RATE = 22050

Samples = npt.NDArray[np.float32]

# A line plays one note at a time, a voice sings one, and drum parts add up to a kit.
Role = Literal["line", "voice", "bass", "chords", "drum"]

VOICE, BOWED, BLOWN, BOOM = -1, -2, -3, -4  # programs of our own, beside those of General MIDI


class Note(NamedTuple):
    start: float  # seconds
    end: float
    pitch: int
    velocity: int


@dataclass
class Part:
    role: Role
    program: int
    notes: list[Note]


Piece = list[Part]

# The usual compass of the General MIDI winds and bowed strings.
COMPASS = {
    22: (60, 86), 40: (55, 96), 41: (48, 84), 42: (36, 74), 43: (28, 57),
    56: (54, 84), 57: (40, 70), 58: (29, 55), 59: (54, 80), 60: (43, 75),
    64: (56, 86), 65: (49, 80), 66: (44, 75), 67: (37, 68), 68: (58, 88),
    69: (52, 79), 70: (34, 69), 71: (50, 88), 73: (60, 94), 74: (65, 93),
}  # fmt: skip
COMMON = (40, 40, 40, 40, 41, 42, 42, 56, 60, 65, 66, 70, 71, 73)
PIANOS = (0, 0, 0, 0, 1, 2, 3)
KEYS = (*PIANOS, 4, 5, 6, 11, 12, 16, 18, 19, 21, 46, 48, 49)
GUITARS = (24, 25, 25, 26, 27, 27, 28, 29, 29, 30)
BASSES = (32, 32, 33, 33, 33, 34, 34, 35, 36, 38, 39, BOOM, BOOM)
PADS = (16, 18, 48, 49, 50, 61, 62, 81, 88, 89, 90, 95)
CHOIRS = (52, 53, 54, 85, 91)  # neither voices nor instruments, and never played
DRUMS = {"kick": (35, 36), "snare": (37, 38, 39, 40), "cymbals": (42, 44, 46, 49, 51, 52, 53, 54, 55, 57, 59, 69, 70)}
# The last General MIDI program of each run, and its kind of instrument.
KINDS = (
    (BOOM, "bass"), (BLOWN, "winds"), (BOWED, "strings"), (VOICE, "voice"), (21, "keys"), (22, "woodwind"),
    (23, "keys"), (31, "guitar"), (39, "bass"), (45, "strings"), (47, "keys"), (55, "strings"), (63, "brass"),
    (79, "woodwind"), (103, "synth"), (107, "guitar"), (108, "keys"), (109, "woodwind"), (110, "strings"),
    (127, "woodwind"),
)  # fmt: skip


def kind_of(part: Part) -> str:
    """Return what the part is to the namer. Toms and hand drums count as snares."""
    if part.role == "drum":
        return next((kind for kind, keys in DRUMS.items() if part.notes[0].pitch in keys), "snare")
    kind = next(kind for last, kind in KINDS if part.program <= last)
    return "bass" if kind == "synth" and part.role == "bass" else kind


def soloist(rng: random.Random, notes: list[Note], taken: Piece, sung: float = 0.05) -> Part:
    """Give a line to a singer, or to a sustaining instrument that reaches it and is still free."""
    low, middle, high = np.percentile([n.pitch for n in notes], [5, 50, 95])
    if rng.random() < sung and all(p.role != "voice" for p in taken):
        shift = round(rng.uniform(50, 70) - middle)
        shift = 12 * round(shift / 12)
        return Part("voice", VOICE, [n._replace(pitch=n.pitch + shift) for n in notes])
    used = {p.program for p in taken}
    able = [p for p in (*COMPASS, *COMMON) if p not in used and COMPASS[p][0] - 2 <= low and high <= COMPASS[p][1] + 2]
    return Part("line", rng.choice(able if able and rng.random() < 0.85 else (BOWED, BLOWN, BLOWN)), notes)


def excerpt(notes: list[Note], start: float, seconds: float) -> list[Note]:
    """Return the notes that begin within the span, timed from its start."""
    return [
        n._replace(start=n.start - start, end=min(n.end - start, seconds))
        for n in notes
        if start <= n.start < start + seconds - 0.1
    ]


def top_line(notes: list[Note]) -> list[Note]:
    """Keep the highest of simultaneous notes, and end each where the next begins."""
    line: list[Note] = []
    for note in sorted(notes, key=lambda n: (round(n.start / 0.04), -n.pitch)):
        if line and note.start - line[-1].start < 0.06:
            continue
        if line and line[-1].end > note.start:
            line[-1] = line[-1]._replace(end=note.start)
        line.append(note)
    return line


def kit(rng: random.Random, notes: list[Note]) -> Piece:
    """Split General MIDI percussion into kick, snare, cymbals and the rest."""
    program = rng.choice([0, 0, 0, 8, 16, 24, 25, 25, 32, 32, 40])
    drums = DRUMS.values()
    parts = [[n for n in notes if n.pitch in keys] for keys in drums]
    parts.append([n for n in notes if all(n.pitch not in keys for keys in drums)])
    return [Part("drum", program, part) for part in parts if len(part) > 3]
