"""Solo pieces for the transcriber: a piano over all its keys, with pedal and repeated notes, and a guitar."""

import random

import numpy as np
from compose import QUICK, RUNS, SLOW, Composer
from piece import PIANOS, RATE, Note, Part, Samples
from sampler import Sampler

STRINGS = (40, 45, 50, 55, 59, 64)  # of a guitar
BLOCK = 256  # samples


def repeated(c: Composer, low: int, high: int) -> list[Note]:
    """Return chords or single keys that are struck again and again."""
    rng, size, notes = c.rng, c.rng.randint(1, 4), []
    per_beat = rng.choice((1, 2, 2, 3, 4) if c.beat > 0.5 else (1, 2, 2))
    for beat, length, chord in c.steps(((1 / per_beat,) * 4 * per_beat,)):
        notes += [c.note(beat, length, p) for p in [p for p in range(low, high) if p % 12 in chord][:size]]
    return notes


def sweep(c: Composer, low: int, high: int) -> list[Note]:
    """Return arpeggios or scales that run up and down."""
    rng, notes, pitch, way = c.rng, [], low, 1
    per_beat, kind = max(2, round(c.beat / rng.uniform(0.07, 0.2))), rng.choice(("chord", "chord", "scale", "all"))
    for beat, length, chord in c.steps(((1 / per_beat,) * 4 * per_beat,)):
        keys = [p for p in range(low, high) if kind == "all" or (p in c.scale if kind == "scale" else p % 12 in chord)]
        way = 1 if pitch <= keys[0] else -1 if pitch >= keys[-1] else -way if rng.random() < 0.1 else way
        pitch = next(p for p in keys[::way] if (p - pitch) * way > 0)
        notes.append(c.note(beat, length, pitch))
    return notes


def hand(c: Composer, centre: int) -> list[Note]:
    """Return one layer of a piano's texture, around a key."""
    rng, draw = c.rng, c.rng.random()
    if draw < 0.15:
        return repeated(c, centre - 7, centre + 12)
    if draw < 0.3:
        return sweep(c, max(21, centre - rng.randint(7, 26)), min(109, centre + rng.randint(7, 26)))
    if draw < 0.45 and centre > 45:
        return c.strum(centre - 8, centre + 12, rng.choice((0, 0, 0, 0.03)))
    if draw < 0.58:
        return c.arpeggio(centre - 9, centre + 12)
    tune = c.melody(centre, rng.choice((SLOW, SLOW + QUICK, SLOW + QUICK + RUNS)))
    doubling = rng.choice((0, 0, 0, 0, 12, -12, 3, 9))
    return tune + [n._replace(pitch=n.pitch + doubling) for n in tune if doubling]


def piano(rng: random.Random, seconds: float) -> list[Note]:
    c, notes = Composer(rng, seconds, swing=False), []
    c.chords = [chord + [rng.randrange(12)] * (rng.random() < 0.3) for chord in c.chords]
    for low, high in rng.sample(((24, 48), (40, 60), (52, 70), (62, 82), (70, 104)), rng.choice((1, 2, 2, 3, 3))):
        force, swell, phase = rng.uniform(35, 95), rng.uniform(0, 22), rng.uniform(0, 7)
        layer = hand(c, rng.randint(low, high))
        notes += [n._replace(velocity=int(force + swell * np.sin(n.start + phase))) for n in layer]
    if pedal := rng.choice((0, 0, 1, 2, 4)) * c.beat:
        notes = [n._replace(end=np.ceil(n.end / pedal - 0.02) * pedal) for n in notes]
    return notes


def guitar(rng: random.Random, seconds: float) -> list[Note]:
    c, notes = Composer(rng, seconds, swing=rng.random() < 0.4), []
    if rng.random() < 0.25:
        return c.melody(rng.randint(48, 74), QUICK + RUNS)
    fret, spread, hold = rng.choice((0, 0, 1, 3, 5, 7)), rng.uniform(0.002, 0.02), rng.choice((1, 1, 2, 0.7, 0.4))
    picked, force = rng.choice((0, 0, 0.3, 0.9)), rng.uniform(55, 100)
    for beat, length, chord in c.steps(tuple(rng.sample(SLOW + QUICK * 2 + RUNS[2:], 3))):
        shape = [next(p for p in range(s + fret, s + fret + 12) if p % 12 in chord) for s in STRINGS]
        low = rng.choice((0, 0, 1, 2, 3))
        struck, ring = shape[low : low + rng.randint(3, 6)][:: -1 if beat % 1 else 1], hold
        if rng.random() < picked:
            struck, ring = rng.sample(shape, rng.choice((1, 1, 2))), 3 * hold
        notes += [c.note(beat, length * ring, p, force - 20 * (beat % 1), i * spread) for i, p in enumerate(struck)]
    return notes


def playable(notes: list[Note]) -> list[Note]:
    """Keep to the keyboard, and end each note where its key is struck again."""
    keys: dict[int, list[Note]] = {}
    for n in sorted(n for n in notes if 21 <= n.pitch <= 108):
        before = keys.setdefault(n.pitch, [])
        if before and n.start - before[-1].start < 0.08:
            continue
        if before:
            before[-1] = before[-1]._replace(end=min(before[-1].end, n.start - 0.002))
        before.append(n)
    return sorted(n for key in keys.values() for n in key)


def strings(rng: random.Random, notes: list[Note], seconds: float, stiffness: float) -> Samples:
    """Play on made-up strings: stretched partials in beating pairs, a body's resonances, and a knock."""
    noise, out = np.random.default_rng(rng.getrandbits(32)), np.zeros(int((seconds + 9) * RATE), np.float32)
    body, place = noise.normal(0, rng.uniform(2, 7), 120), rng.uniform(0.08, 0.3)
    slope, life, lowest = rng.uniform(0.3, 1.8), rng.uniform(0.5, 2.5), rng.uniform(50, 180)
    bright, knock, release = 2 ** rng.uniform(9.5, 12.5), rng.uniform(0, 0.5), rng.uniform(0.015, 0.12)
    for n in notes:
        own, h = np.random.default_rng([n.pitch, int(1e6 * place)]), np.arange(1, 41).repeat(2)
        stretch = stiffness * 2 ** (max(n.pitch - 45, 0) / 9)
        hz = 440 * 2 ** ((n.pitch - 69 + own.normal(0, 0.04)) / 12) * h * np.sqrt(1 + stretch * (h * h - 1))
        hz *= 1 + own.normal(0, 4e-4, len(h))
        db = np.interp(12 * np.log2(hz / 20), np.arange(120), body) + own.normal(0, 3, len(h))
        height = 10 ** (db / 20) * (0.1 + abs(np.sin(np.pi * h * place * rng.uniform(0.9, 1.1)))) / h**slope
        height *= (hz < RATE / 2) / (1 + (lowest / hz) ** 3) / (1 + (hz / (bright * n.velocity / 80)) ** 2)
        decay = (
            (1 + np.minimum(hz, 6000) / 700) / life * np.tile((2.0, 0.4), len(h) // 2) * own.uniform(0.6, 1.5, len(h))
        )
        height *= np.tile((1, 0.4), len(h) // 2) / np.linalg.norm(height)
        pole, blocks = (2j * np.pi * hz - decay) / RATE, int(min(n.end - n.start + 5 * release, 8) * RATE / BLOCK) + 2
        coarse = np.vander(np.exp(BLOCK * pole), blocks, True).T * height * np.exp(2j * np.pi * noise.random(len(h)))
        tone = (coarse @ np.vander(np.exp(pole), BLOCK, True)).real.ravel().astype(np.float32)
        t = np.arange(len(tone), dtype=np.float32) / RATE
        thump = np.convolve(noise.standard_normal(2000), np.exp(-np.arange(60) / 12) / 3, "same")[: len(t)]
        tone[:2000] += knock * thump * np.exp(-t[:2000] / 0.02)
        envelope = np.minimum(t / 0.003, np.exp(np.minimum(0, (n.end - n.start - t) / release)))
        out[int(n.start * RATE) :][: len(tone)] += tone * envelope * (n.velocity / 100) ** 1.7
    return out[: int(seconds * RATE)]


def play(rng: random.Random, sampler: Sampler, font: str, notes: list[Note], seconds: float, keys: bool) -> Samples:
    if rng.random() < 0.4:
        return strings(rng, notes, seconds, rng.uniform(3e-5, 1.5e-4) if keys else rng.uniform(0, 2e-5))
    program = rng.choice(PIANOS if keys else (24, 25, 25, 25, 26, 27))
    return sampler.play(rng, Part("chords", program, notes), notes, seconds, font)
