"""Pieces cut from packaged music: the MIDI songs of three games, and music21's scores."""

import random
import subprocess
from collections import defaultdict
from pathlib import Path

import mido
import music21
import numpy as np
from piece import BASSES, CHOIRS, GUITARS, KEYS, PIANOS, Note, Part, Piece, excerpt, kit, soloist, top_line

SONG_PACKAGES = ("openttd-openmsx", "planetblupi-music-midi", "simutrans-data")
DRUM_CHANNEL = 9
FIRST_EFFECT = 112  # the programs from here on are percussion and sound effects

Song = dict[tuple[int, int], list[Note]]  # by channel and program
Score = list[list[Note]]  # by staff, timed in quarter notes


def files_of(*packages: str) -> list[Path]:
    """Return the files that Debian packages have installed."""
    listing = subprocess.run(["dpkg", "-L", *packages], capture_output=True, text=True, check=True).stdout
    return sorted({path.resolve() for path in map(Path, listing.splitlines()) if path.is_file()})


def read_songs() -> list[Song]:
    songs = []
    for path in (p for p in files_of(*SONG_PACKAGES) if p.suffix == ".mid"):
        try:
            songs.append(read_song(mido.MidiFile(path, clip=True)))
        except (OSError, EOFError, ValueError, mido.KeySignatureError) as error:
            print(f"skipping {path}: {error}")
    return songs


def read_song(file: mido.MidiFile) -> Song:
    song: Song = defaultdict(list)
    now, programs = 0.0, [0] * 16
    held: dict[tuple[int, int], tuple[float, int]] = {}
    for event in file:
        now += event.time
        if event.type == "program_change" and event.channel != DRUM_CHANNEL:
            programs[event.channel] = event.program
        elif event.type in ("note_on", "note_off"):
            key = event.channel, event.note
            if key in held:
                start, velocity = held.pop(key)
                song[event.channel, programs[event.channel]].append(Note(start, now, event.note, velocity))
            if event.type == "note_on" and event.velocity:
                held[key] = now, event.velocity
    return dict(song)


def read_groove(path: Path) -> list[Note]:
    """Read a drummer's performance, timed in beats and keyed as General MIDI has it."""
    beats = int(path.stem.split("_")[-3]) / 60
    keys = {22: 42, 26: 46, 58: 43}  # where a Roland TD-11 differs
    hits = [n for notes in read_song(mido.MidiFile(path, clip=True)).values() for n in notes]
    return sorted(Note(n.start * beats, n.start * beats + 1, keys.get(n.pitch, n.pitch), n.velocity) for n in hits)


def read_scores(composers: dict[str, int]) -> list[Score]:
    """Read up to the given number of works by each composer."""
    scores = []
    for composer, count in composers.items():
        paths = sorted(p for p in music21.corpus.getComposer(composer) if p.suffix in (".mxl", ".xml", ".krn"))
        for path in paths[:: max(1, len(paths) // count)][:count]:
            staves = [read_staff(staff) for staff in music21.corpus.parse(path).getElementsByClass("Part")]
            if 3 <= len(staves) <= 5 and all(staves):
                scores.append(staves)
    return scores


def read_staff(staff: music21.stream.Stream) -> list[Note]:
    notes: list[Note] = []
    for event in staff.flatten().notes:
        start, end = float(event.offset), float(event.offset + event.quarterLength)
        for pitch in event.pitches if end > start else ():
            if event.tie and event.tie.type != "start" and notes and notes[-1].pitch == pitch.midi:
                notes[-1] = notes[-1]._replace(end=end)
            else:
                notes.append(Note(start, end, pitch.midi, 85))
    return notes


def from_song(rng: random.Random, song: Song, seconds: float) -> Piece:
    """Cut a passage out of a song, and give some of its parts to other instruments."""
    length = max(n.end for notes in song.values() for n in notes)
    start, shift = rng.uniform(0, max(0, length - seconds - 2)), rng.randint(-3, 3)
    drums: list[Note] = []
    tracks: dict[int, list[Note]] = defaultdict(list)
    for (channel, program), notes in song.items():
        if channel == DRUM_CHANNEL:
            drums += excerpt(notes, start, seconds)
        elif program < FIRST_EFFECT and program not in CHOIRS:
            tracks[program] += [n._replace(pitch=n.pitch + shift) for n in excerpt(notes, start, seconds)]
    piece: Piece = []
    playing = [(p, notes) for p, notes in tracks.items() if len(notes) > seconds / 2.5]
    for program, notes in rng.sample(playing, min(5, len(playing))):
        line = top_line(notes)
        if np.median([n.pitch for n in notes]) < 48:
            piece.append(Part("bass", program if rng.random() < 0.5 else rng.choice(BASSES), notes))
        elif len(line) < 0.75 * len(notes):
            piece.append(Part("chords", program if rng.random() < 0.5 else rng.choice(KEYS + GUITARS), notes))
        elif rng.random() < 0.65:
            piece.append(soloist(rng, line, piece, sung=0.45))
        else:
            piece.append(Part("line", program, line))
    return piece + kit(rng, drums)


def from_score(rng: random.Random, score: Score, seconds: float) -> Piece:
    """Cut a passage out of a score, for soloists alone or with a piano that takes the other staves."""
    typical = float(np.median([n.end - n.start for staff in score for n in staff]))
    beat, shift = float(np.clip(rng.uniform(0.25, 0.95) / typical**0.7, 0.3, 1.3)), rng.randint(-4, 4)
    timed = [[Note(n.start * beat, n.end * beat, n.pitch + shift, n.velocity) for n in staff] for staff in score]
    start = rng.uniform(0, max(0, max(staff[-1].end for staff in timed) - seconds))
    staves = [notes for staff in timed if len(notes := excerpt(staff, start, seconds)) > 4]
    solo = list(range(len(staves)))
    piece: Piece = []
    if len(staves) > 2 and rng.random() < 0.35:
        solo = rng.sample(solo, rng.randint(1, 2))
        notes = [n for i, staff in enumerate(staves) if i not in solo or rng.random() < 0.2 for n in staff]
        notes += [n._replace(pitch=n.pitch - 12) for n in staves[-1] if n.pitch > 40 and shift % 2]
        piece.append(Part("chords", rng.choice(PIANOS), notes))
    for i in solo:
        piece.append(soloist(rng, top_line(staves[i]), piece))
    return piece
