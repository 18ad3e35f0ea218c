"""Turns the material into pieces of 20 s: a folder for each, with a WAV file for each part.

usage: render.py MATERIAL FOLDER PIECES

It writes FOLDER/train and FOLDER/valid, which share no singer, song, score or font, and
FOLDER/rooms. A part is named NUMBER-ROLE-KIND.wav. Where its notes are known, a .csv file of that
name has their start, end, pitch and velocity. The file `key` holds the piece's key. What is there
already stays.
"""

import itertools
import multiprocessing
import os
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import additive
import compose
import corpus
import numpy as np
import players
import soundfile
from audio import key_of, read, read_mono
from express import loosen
from material import Material, Song
from piece import BASSES, BLOWN, BOOM, BOWED, GUITARS, RATE, Note, Part, Piece, Samples, kind_of, top_line
from sampler import FONTS, HELD_OUT_FONT, KITS, Sampler

SECONDS = 20
COMPOSERS = {"haydn": 8, "mozart": 10, "corelli": 1, "schumann_robert": 4, "schumann_clara": 1, "beethoven": 2}

MOST_CUTS = 8  # pieces from one backing
SOLOS = {"john-garner": "line-strings", "minji-kim": "line-strings", "guitar": "chords-guitar", "bass": "bass-bass"}


class Track(NamedTuple):
    name: str  # ROLE-KIND
    samples: Samples
    notes: list[Note] | None = None


Tracks = list[Track]


class Band:
    """Plays written music on the material."""

    def __init__(
        self, material: Material, sampler: Sampler, songs: list[corpus.Song], scores: list[list[corpus.Score]]
    ) -> None:
        self.material, self.sampler = material, sampler
        self.songs = [s for i, s in enumerate(songs) if (i % 10 == 0) == material.held_out]
        self.scores = [[s for i, s in enumerate(kind) if (i % 10 == 0) == material.held_out] for kind in scores]
        self.fonts = {HELD_OUT_FONT: 1.0} if material.held_out else FONTS

    def choose(self, rng: random.Random) -> Piece:
        draw = rng.random()
        if draw < 0.22:
            return corpus.from_song(rng, rng.choice(self.songs), SECONDS)
        if draw < 0.37:
            return corpus.from_score(rng, rng.choice(self.scores[draw > 0.31]), SECONDS)
        if draw < 0.48:
            return compose.chamber(rng, SECONDS)
        return (compose.combo if draw < 0.57 else compose.band)(rng, SECONDS, rng.choice(self.material.grooves))

    def play(self, rng: random.Random) -> Tracks:
        kit = rng.choice(self.material.kits) if rng.random() < 0.6 else None
        drum_font = rng.choice(KITS) if rng.random() < 0.4 and not self.material.held_out else self.font(rng)
        tracks, piece = [], self.choose(rng)
        for part in piece + compose.backing_voices(rng, piece, SECONDS):
            slack = rng.uniform(0, 0.025 if part.role in ("line", "voice") else 0.008)
            if not (notes := loosen(rng, part.notes, SECONDS, slack)):
                continue
            if part.role != "drum":
                samples, notes = self.perform(rng, part, notes)
            elif kit and notes[0].pitch in kit:
                samples = players.play_drums(rng, kit, notes, SECONDS)
            else:
                samples = self.sampler.play(rng, part, notes, SECONDS, drum_font)
            tracks.append(Track(f"{part.role}-{kind_of(part)}", samples, notes))
        return tracks

    def solo(self, rng: random.Random) -> Tracks:
        """Return a singer alone, who can join any band."""
        tune = compose.Composer(rng, SECONDS, swing=False).melody(64, compose.SLOW[2:] + compose.QUICK * 2)
        singer = rng.choice(self.material.singers)
        return [Track("voice-voice", singer.warble(rng, loosen(rng, tune, SECONDS, 0.02), SECONDS))]

    def font(self, rng: random.Random) -> str:
        return rng.choices(list(self.fonts), list(self.fonts.values()))[0]

    def perform(self, rng: random.Random, part: Part, notes: list[Note]) -> tuple[Samples, list[Note]]:
        """Return a pitched part's sound, and the notes that are in it."""
        if part.program >= 0:
            return self.sample(rng, part, notes), notes
        line, draw, m = top_line(notes), rng.random(), self.material
        if part.program == BOOM:
            return additive.boom(rng, line, SECONDS), line
        if part.program in (BOWED, BLOWN):
            return additive.play(rng, line, SECONDS, part.program == BOWED), line
        if draw < 0.04:
            return additive.sing(rng, line, SECONDS), line
        voices = m.singers if draw < 0.2 else m.soloists if draw < 0.6 else m.speakers
        return rng.choice(voices).sing(rng, line, SECONDS)

    def sample(self, rng: random.Random, part: Part, notes: list[Note]) -> Samples:
        real = part.program in players.NOTES and not self.material.held_out and rng.random() < 0.45
        if real:
            samples = players.play_notes(rng, self.material.folder / "notes", part, notes, SECONDS)
        else:
            samples = self.sampler.play(rng, part, notes, SECONDS, self.font(rng))
        if part.program in GUITARS and rng.random() < (0.7 if real else 0.25):
            return players.amplify(rng, samples, 2 ** rng.uniform(-1.5, 4), 80)
        if part.program in BASSES and rng.random() < 0.25:
            return players.amplify(rng, samples, 2 ** rng.uniform(-2, 1), 30)
        return samples


def talk(speakers: list[list[Path]], rng: random.Random) -> Tracks:
    """Return one speaker's sentences in a row, for rap and for speech."""
    said, files = np.zeros(0, np.float32), rng.choice(speakers)
    while len(said) < SECONDS * RATE:
        sentence = read_mono(rng.choice(files))
        said = np.concatenate([said, sentence / (sentence.std() + 1e-6)])
    return [Track("voice-voice", said[: SECONDS * RATE])]


def hiss_and_hum(rng: random.Random) -> Tracks:
    noise, t = np.random.default_rng(rng.getrandbits(32)), np.arange(SECONDS * RATE) / RATE
    spectrum = np.fft.rfft(noise.standard_normal(len(t)))
    hiss = np.fft.irfft(spectrum * (np.arange(len(spectrum)) + 30 * SECONDS) ** -rng.uniform(0, 1.2))
    mains = rng.choice((50, 60))
    hum = sum(rng.random() * np.sin(2 * np.pi * mains * h * t + h * h) / h for h in range(1, 14))
    return [Track("noise-noise", (hiss / hiss.std() + rng.choice((0, 0, 0.5, 20)) * hum).astype(np.float32))]


def write(tracks: Tracks, folder: Path) -> None:
    """Write a piece whole or not at all."""
    draft = folder.parent.parent / f".draft{os.getpid()}"
    draft.mkdir(parents=True, exist_ok=True)
    for old in draft.iterdir():
        old.unlink()
    for i, (name, samples, notes) in enumerate(tracks):
        if (peak := np.abs(samples).max()) > 1e-4:
            soundfile.write(draft / f"{i}-{name}.wav", samples * (0.9 / peak), RATE, "PCM_16")
            if notes:
                np.savetxt(draft / f"{i}-{name}.csv", notes, "%g", ",")
    pitched = [t.samples for t in tracks if not t.name.startswith("drum")]
    (draft / "key").write_text(str(key_of(pitched)))
    folder.parent.mkdir(exist_ok=True)
    draft.rename(folder)


def cut(song: Song, folder: Path) -> None:
    """Cut a recording into pieces. Each has the tracks that play in it, and the first is written last."""
    if Path(f"{folder}-0").exists():
        return
    names = {"voice": "voice-voice", "backing-voice": "voice-voice", "drums": "drum-drums", "bass": "bass-bass"}
    tracks = [(names.get(kind, f"chords-{kind}"), read(path)) for kind, path in song.items()]
    length, levels = SECONDS * RATE, [x.std() for _, x in tracks]
    last = min(len(x) for _, x in tracks) - length
    step = length // 2 if len(tracks) > 1 else max(length, last // MOST_CUTS + 1)
    for at in range(0, last, step)[::-1]:
        there = [Track(name, x[at : at + length]) for name, x in tracks]
        if not (piece := Path(f"{folder}-{at // RATE}")).exists():
            write([t for t, level in zip(there, levels, strict=True) if t.samples.std() > 0.4 * level], piece)


def gather(track: Path, name: str, folder: Path) -> None:
    """Cut a soloist's track into pieces without its long rests. An electric guitar gets an amplifier."""
    if Path(f"{folder}-0").exists():
        return
    x, block = read(track), RATE // 10
    blocks = x[: len(x) // block * block].reshape(-1, block, x.shape[1])
    levels = blocks.std(axis=(1, 2))
    sung = blocks[np.convolve(levels > 0.2 * np.percentile(levels, 97), np.ones(7), "same") > 0].reshape(-1, x.shape[1])
    for at in range(0, max(1, len(sung) - SECONDS * RATE // 2), SECONDS * RATE // 2)[::-1]:
        if not (piece := Path(f"{folder}-{at // RATE}")).exists():
            samples, rng = np.take(sung, range(at, at + SECONDS * RATE), axis=0, mode="wrap"), random.Random(at)
            if name.endswith("guitar"):
                samples = players.amplify(rng, samples.mean(axis=1), 2 ** rng.uniform(-2, 4), 80)
            write([Track(name, samples)], piece)


def in_parallel(jobs: list[Callable[[], None]]) -> None:
    """Share the jobs among copies of this process."""

    def work(first: int) -> None:
        for job in jobs[first::cores]:
            job()

    cores = os.cpu_count() or 1
    workers = [multiprocessing.get_context("fork").Process(target=work, args=(i,)) for i in range(cores)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    if any(worker.exitcode for worker in workers):
        sys.exit("a piece could not be made")


def make_piece(make: Callable[[random.Random], Tracks], seed: str, piece: Path) -> None:
    if not piece.exists():
        write(make(random.Random(seed)), piece)


def some_of(songs: list[tuple[str, Song]], most: int) -> list[tuple[str, Song]]:
    """Keep up to so many recordings of each collection, so that a trial with few pieces is quick."""
    return [song for _, same in itertools.groupby(songs, lambda s: s[0]) for song in itertools.islice(same, most)]


def main(source: Path, folder: Path, pieces: int) -> None:
    (folder / "rooms").mkdir(parents=True, exist_ok=True)
    for room in source.glob("rooms/*"):
        soundfile.write(folder / "rooms" / f"{room.stem}.wav", read(room), RATE, "FLOAT")
    songs, scores = corpus.read_songs(), [corpus.read_scores({"bach": 140}), corpus.read_scores(COMPOSERS)]
    sampler = Sampler()
    for name, count in (("valid", min(80, pieces)), ("train", pieces)):
        material = Material(source, name == "valid")
        jobs: list[Callable[[], None]] = []
        for i, (collection, song) in enumerate(some_of(list(material.songs()), count)):
            jobs.append(partial(cut, song, folder / name / collection / f"{i:03}"))
            if "voice" in song:
                jobs.append(partial(gather, song["voice"], "voice-voice", folder / name / "phrases" / f"song{i}"))
        for i, track in enumerate(material.phrases):
            jobs.append(partial(gather, track, "voice-voice", folder / name / "phrases" / f"{i:03}"))
        for track in material.some(source.glob("solos/*/*")):
            jobs.append(partial(gather, track, SOLOS[track.stem], folder / name / "solos" / track.stem))
        band = Band(material, sampler, songs, scores)
        growls = [sorted(f.iterdir()) for f in material.some(source.glob("singing/growls"))]
        talkers = [*material.actors(), *growls]
        makers: dict[str, tuple[Callable[[random.Random], Tracks], int]] = {
            "played": (band.play, count),
            "sung": (band.solo, 1 + count // 20),
            "talk": (partial(talk, talkers), 1 + count // 20 if talkers else 0),
            "growled": (partial(talk, growls), 1 + count // 40 if growls else 0),
            "noise": (hiss_and_hum, 1 + count // 60),
        }
        for collection, (make, number) in makers.items():
            jobs += [
                partial(make_piece, make, f"{name} {i}", folder / name / collection / f"{i:04}") for i in range(number)
            ]
        in_parallel(jobs)
        print(f"{name}: {count} pieces", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
