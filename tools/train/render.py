"""Renders the training music: a folder for each piece, with a WAV file for each part.

usage: render.py FOLDER [PIECES]

FOLDER/train and FOLDER/valid share no song or score. FOLDER/long has pieces of
three minutes, from the songs of FOLDER/valid.
"""

import random
import sys
from pathlib import Path

import additive
import compose
import corpus
import numpy as np
import soundfile
from express import loosen
from piece import ADDITIVE, BASSES, GUITARS, RATE, VOICE, Part, Piece, Samples, top_line
from sampler import FONTS, KITS, Sampler

SECONDS = 20
COMPOSERS = {"haydn": 8, "mozart": 10, "corelli": 1, "schumann_robert": 4, "schumann_clara": 1, "beethoven": 2}


def choose(rng: random.Random, songs: list[corpus.Song], scores: list[list[corpus.Score]], seconds: float) -> Piece:
    draw = rng.random()
    if draw < 0.28:
        return corpus.from_song(rng, rng.choice(songs), seconds)
    if draw < 0.55 and scores:
        return corpus.from_score(rng, rng.choice(scores[draw > 0.44]), seconds)
    return rng.choices((compose.band, compose.combo, compose.chamber), (5, 2, 4))[0](rng, seconds)


def perform(rng: random.Random, sampler: Sampler, part: Part, seconds: float, font: str) -> Samples:
    notes = loosen(rng, part.notes, seconds, rng.uniform(0, 0.025 if part.role in ("line", "voice") else 0.008))
    if not notes:
        return np.zeros(1, np.float32)
    if part.program in (VOICE, ADDITIVE):
        return (additive.sing if part.program == VOICE else additive.play)(rng, top_line(notes), seconds)
    samples = sampler.play(rng, part, notes, seconds, font)
    if part.role != "drum" and part.program in GUITARS + BASSES and rng.random() < 0.3:  # an overdriven amplifier
        samples = np.tanh(samples * (rng.uniform(0.3, 2) / (samples.std() + 1e-9)))
    return samples


def write(rng: random.Random, sampler: Sampler, piece: Piece, seconds: float, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    kit, *fonts = rng.choices(list(FONTS), list(FONTS.values()), k=1 + len(piece))
    kit = rng.choice(KITS) if rng.random() < 0.4 else kit
    for i, (part, font) in enumerate(zip(piece, fonts, strict=True)):
        samples = perform(rng, sampler, part, seconds, kit if part.role == "drum" else font)
        if (peak := np.abs(samples).max()) > 1e-4:
            soundfile.write(folder / f"{i}-{part.role}.wav", samples * (0.9 / peak), RATE, "PCM_16")


def main(folder: Path, pieces: int) -> None:
    songs, scores = corpus.read_songs(), [corpus.read_scores({"bach": 140}), corpus.read_scores(COMPOSERS)]
    sampler = Sampler()
    for name, count, seconds in (("valid", 120, SECONDS), ("train", pieces, SECONDS), ("long", 10, 180)):
        held_out = name != "train"
        some_songs = [s for i, s in enumerate(songs) if (i % 10 == 0) == held_out]
        some_scores = [[s for i, s in enumerate(kind) if (i % 10 == 0) == held_out] for kind in scores]
        for i in range(count):
            rng = random.Random(f"{name} {i}")
            piece = choose(rng, some_songs, some_scores if seconds == SECONDS else [], seconds)
            write(rng, sampler, piece, seconds, folder / name / f"{i:04}")
        print(f"{name}: {count} pieces", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1500)
