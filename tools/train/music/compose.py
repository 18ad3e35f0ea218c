"""Pieces made up on the spot: bands, jazz combos and chamber groups over random chords."""

import random
from collections.abc import Iterator

from piece import BASSES, GUITARS, KEYS, PADS, PIANOS, VOICE, Note, Part, Piece, kit, soloist

SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10), (0, 2, 4, 5, 7, 9, 10), (0, 2, 3, 5, 7, 9, 10))
SLOW = ((4,), (2, 2), (3, 1), (2, 1, 1), (1, 1, 2), (1.5, 0.5, 2), (1, 1, 1, 1))
QUICK = ((0.5,) * 8, (1, 0.5, 0.5, 1, 1), (0.5, 1, 0.5, 2), (0.5, 0.5, 0.5, 0.5, 2), (1.5, 1.5, 1), (1, 1, 1, 1))
RUNS = ((0.25,) * 8 + (1, 1), (1 / 3,) * 6 + (2,), (0.75, 0.25) * 4, (0.5,) * 8)


class Composer:
    """Writes parts in 4/4 that share a key, a tempo and a chord for each bar."""

    def __init__(self, rng: random.Random, seconds: float, swing: bool) -> None:
        self.rng, self.seconds = rng, seconds
        self.beat = 60 / rng.uniform(*((100, 220) if swing else (62, 165)))
        self.swing = 0.16 if swing else 0.0
        key, scale = rng.randrange(12), rng.choice(SCALES)
        self.scale = [p for p in range(21, 108) if (p - key) % 12 in scale]
        degrees = [rng.choice((0, 0, 1, 2, 3, 3, 4, 4, 5)) for _ in range(rng.choice((2, 4, 4, 8, 16)))]
        hold, tones = rng.choice((1, 1, 2)), (0, 2, 4, 6) if swing else (0, 2, 4)
        bars = range(int(seconds / self.beat / 4) + 1)
        self.chords = [[(key + scale[(degrees[b // hold % len(degrees)] + t) % 7]) % 12 for t in tones] for b in bars]

    def note(self, beat: float, length: float, pitch: int, velocity: float = 85, late: float = 0) -> Note:
        start, end = ((b + self.swing * (b % 1 == 0.5)) * self.beat for b in (beat, beat + length))
        return Note(start + late, end + late, pitch, int(velocity))

    def steps(self, rhythms: tuple[tuple[float, ...], ...]) -> Iterator[tuple[float, float, list[int]]]:
        """Yield the beat, length and chord of each note, with one of the rhythms in each bar."""
        for bar, chord in enumerate(self.chords):
            beat = 4.0 * bar
            for length in self.rng.choice(rhythms):
                yield beat, length, chord
                beat += length

    def melody(self, centre: int, rhythms: tuple[tuple[float, ...], ...]) -> list[Note]:
        rng, notes, pitch, rest_until = self.rng, [], centre, self.rng.choice((0.0, 0, 2, 4))
        reach, rests, hold = rng.uniform(4, 11), rng.uniform(0.01, 0.09), rng.choice((1, 1, 1, 0.9, 0.6))
        for beat, length, chord in self.steps(rhythms):
            if beat < rest_until:
                continue
            if rng.random() < rests * (1 + length):
                rest_until = beat + rng.choice((0.5, 1, 2, 4, 6))
                continue
            options = [p for p in self.scale if abs(p - centre) <= reach and (beat % 2 or p % 12 in chord)]
            pitch = rng.choices(options, [(0.5 if p == pitch else 1) / (2 + abs(p - pitch)) ** 2 for p in options])[0]
            notes.append(self.note(beat, length * (hold if length < 1.5 else 0.97), pitch))
        return notes

    def bass(self, walking: bool, low: int) -> list[Note]:
        rng, notes = self.rng, []
        rhythms = ((1, 1, 1, 1),) if walking else tuple(rng.sample(SLOW + QUICK + QUICK, 2))
        roam, hold = 1.0 if walking else rng.choice((0, 0.3, 0.7)), rng.uniform(0.7, 1)
        for beat, length, chord in self.steps(rhythms):
            pitch = low + (chord[0] - low) % 12
            if beat % 4 and rng.random() < roam:
                near = [p for p in self.scale if low <= p < low + 19 and (walking or p % 12 in chord)]
                pitch = rng.choice(near)
            notes.append(self.note(beat, length * hold, pitch))
        return notes

    def strum(self, low: int, high: int, spread: float) -> list[Note]:
        rng, notes = self.rng, []
        size, hold, skip = rng.randint(2, 6), rng.choice((1, 1, 0.8, 0.4)), rng.choice((0, 0, 0.3))
        for beat, length, chord in self.steps(tuple(rng.sample(SLOW + QUICK, 2))):
            if rng.random() < skip:
                continue
            tones = chord[::2] if size < 4 and spread else chord  # a guitar's small chords are fifths
            pitches = [p for p in range(low, high) if p % 12 in tones][:size][:: -1 if beat % 1 else 1]
            notes += [
                self.note(beat, length * hold, p, 80 - 12 * (beat % 1), i * spread) for i, p in enumerate(pitches)
            ]
        return notes

    def arpeggio(self, low: int, high: int) -> list[Note]:
        rng, notes = self.rng, []
        per_beat = rng.choice((2, 2, 3, 4) if self.beat > 0.45 else (1, 2))
        shape = [rng.random() for _ in range(per_beat * rng.choice((1, 2, 4)))]
        shape, ring = sorted(shape) if rng.random() < 0.5 else shape, rng.random() < 0.6
        for i, (beat, length, chord) in enumerate(self.steps(((1 / per_beat,) * 4 * per_beat,))):
            pitches = [p for p in range(low, high) if p % 12 in chord]
            held = max(length, 2 - beat % 2) if ring else length
            notes.append(self.note(beat, held, pitches[int(shape[i % len(shape)] * len(pitches))], 72))
        return notes

    def guitar(self) -> Part:
        rng, low = self.rng, self.rng.randint(40, 55)
        notes = self.strum(low, 80, rng.uniform(0.003, 0.015)) if rng.random() < 0.7 else self.arpeggio(low, low + 22)
        return Part("chords", rng.choice(GUITARS), notes)

    def keyboard(self, programs: tuple[int, ...], left_hand: bool) -> Part:
        rng, low = self.rng, self.rng.randint(46, 64)
        notes = self.strum(low, 88, 0) if rng.random() < 0.55 else self.arpeggio(low - 6, low + rng.randint(12, 26))
        if left_hand:
            bass = self.bass(False, rng.randint(31, 46))
            notes += bass + [n._replace(pitch=n.pitch + 12) for n in bass if low % 2]
        if rng.random() < 0.4:
            tune = self.melody(rng.randint(68, 84), SLOW + QUICK + RUNS)
            notes += tune + [n._replace(pitch=n.pitch - 12) for n in tune if low % 3 == 0]
        return Part("chords", rng.choice(programs), notes)

    def drums(self, groove: list[Note]) -> Piece:
        """Return a drummer's groove, which is timed in beats, or a pattern of our own."""
        rng, notes = self.rng, []
        if rng.random() < 0.5:
            bars = max(1, round(groove[-1].start / 4))
            first = rng.randrange(bars)
            for bar in range(len(self.chords)):
                at = (first + bar) % bars * 4
                hits_there = [n for n in groove if at - 0.1 <= n.start < at + 3.9]
                notes += [self.note(n.start - at + 4 * bar, 1, n.pitch, n.velocity) for n in hits_there]
            return kit(rng, notes)
        cymbal = rng.choice((51, 51, 42) if self.swing else (42, 42, 42, 46, 51))
        snare, every = rng.choice((38, 38, 38, 40, 37, 39)), rng.choice((1, 2, 2, 2, 4))
        kicks = {0, *rng.sample((3, 6, 8, 8, 10, 11, 14), rng.randint(1, 3))}
        backbeat = {4, 12} if not self.swing or rng.random() < 0.3 else set()
        ghosts, fills = rng.uniform(0.1, 0.3) if self.swing else rng.uniform(0, 0.08), rng.random() < 0.5
        for step in range(0, 16 * len(self.chords), 2 if self.swing else 1):
            at, hits = step % 16, []
            if at in (0, 4, 6, 8, 12, 14) if self.swing else at % every == 0:
                hits.append((46 if cymbal == 42 and at == 14 and rng.random() < 0.3 else cymbal, 90 - 6 * (at % 4)))
            if rng.random() < (0.25 if self.swing else 0.95 if at in kicks else 0.02):
                hits.append((36, 100))
            if at in backbeat:
                hits.append((snare, 105))
            elif rng.random() < ghosts:
                hits.append((snare, rng.randint(40, 95)))
            if fills and step % 64 >= 58:
                hits.append((rng.choice((41, 45, 48, snare)), 95))
            notes += [self.note(step / 4, 1, pitch, velocity) for pitch, velocity in hits]
        return kit(rng, notes)


def band(rng: random.Random, seconds: float, groove: list[Note]) -> Piece:
    c = Composer(rng, seconds, swing=False)
    piece = [Part("bass", rng.choice(BASSES), c.bass(False, rng.randint(28, 36))), c.guitar()]
    if rng.random() < 0.4:
        piece.append(c.keyboard(KEYS, rng.random() < 0.4))
    if rng.random() < 0.25:
        piece.append(c.guitar())
    if rng.random() < 0.25:
        piece.append(c.keyboard(PADS, False))
    tune = c.melody(rng.randint(58, 74), SLOW[2:] + QUICK * 2)
    if rng.random() < 0.12:
        piece.append(Part("line", rng.choice(GUITARS), tune))
    else:
        piece.append(soloist(rng, tune, piece, sung=0.75))
    return piece + c.drums(groove)


def combo(rng: random.Random, seconds: float, groove: list[Note]) -> Piece:
    c = Composer(rng, seconds, swing=rng.random() < 0.7)
    piece = [Part("bass", 32, c.bass(c.swing > 0, rng.randint(28, 34))), c.keyboard((*PIANOS, 4, 11, 26), False)]
    for _ in range(rng.choice((1, 1, 2))):
        piece.append(soloist(rng, c.melody(rng.randint(55, 74), SLOW + QUICK + QUICK), piece, sung=0.1))
    return piece + c.drums(groove)


def chamber(rng: random.Random, seconds: float) -> Piece:
    c = Composer(rng, seconds, swing=False)
    piece = [c.keyboard(PIANOS, True)] if rng.random() < 0.75 else []
    for _ in range(rng.randint(3, 4) - len(piece)):
        rhythms = rng.choice((SLOW, SLOW + QUICK, SLOW + QUICK + RUNS))
        piece.append(soloist(rng, c.melody(rng.randint(47, 81), rhythms), piece, sung=0.1))
    return piece


def backing_voices(rng: random.Random, piece: Piece, seconds: float) -> Piece:
    """Return, at times, singers who join a piece's own: in parallel with the tune, or on long notes."""
    tune = next((part.notes for part in piece if part.role == "voice"), [])
    others = [n for part in piece if part.role in ("chords", "bass") for n in part.notes]
    if not tune or not others or rng.random() < 0.5:
        return []
    scale, length, voices = {n.pitch % 12 for n in tune + others}, rng.uniform(1.2, 4), []
    for interval in rng.sample((-5, -4, 3, 7), rng.choice((1, 1, 2, 3))):
        if length < 2.8:
            notes = [n._replace(pitch=n.pitch + interval + ((n.pitch + interval) % 12 not in scale)) for n in tune]
        else:
            starts = [i * length for i in range(int(seconds / length))]
            chords = [(at, [n.pitch for n in others if n.start < at + length / 2 and n.end > at]) for at in starts]
            notes = [Note(at, at + 0.9 * length, 57 + rng.choice(c) % 12, 85) for at, c in chords if c]
        voices.append(Part("voice", VOICE, notes))
    return voices
