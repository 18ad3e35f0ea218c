"""Plays parts on sound fonts, through the FluidSynth library."""

import ctypes
import ctypes.util
import random
from pathlib import Path

import numpy as np
from express import CONTROL_RATE, bend, swell
from piece import COMPASS, RATE, Note, Part, Samples

FOLDER = Path("/usr/share/sounds/sf2")
# How often each General MIDI font is drawn.
FONTS = {
    "FluidR3_GM.sf2": 5,
    "MuseScore_General_Full.sf2": 7,
    "TimGM6mb.sf2": 4,
    "OPL-3_FM_128M.sf2": 0.5,
}
HELD_OUT_FONT = "sf_GMbank.sf2"
KITS = ("Black_Pearl_4_LV2.sf2", "Red_Zeppelin_4_LV2.sf2")  # acoustic drums, keyed much as General MIDI's
DRUM_BANK, EXPRESSION, ALL_SOUND_OFF = 128, 11, 120

Event = tuple[float, str, tuple[int, ...]]  # seconds, the library's function, its arguments


class Sampler:
    def __init__(self) -> None:
        self.lib = ctypes.CDLL(ctypes.util.find_library("fluidsynth"))
        self.lib.new_fluid_settings.restype = self.lib.new_fluid_synth.restype = ctypes.c_void_p
        for level in range(1, 5):  # a font that lacks a program is no news
            self.lib.fluid_set_log_function(level, None, None)
        settings = ctypes.c_void_p(self.lib.new_fluid_settings())
        self.lib.fluid_settings_setnum(settings, b"synth.sample-rate", ctypes.c_double(RATE))
        for name, value in (("reverb.active", 0), ("chorus.active", 0), ("lock-memory", 0), ("polyphony", 48)):
            self.lib.fluid_settings_setint(settings, f"synth.{name}".encode(), value)
        self.synth = ctypes.c_void_p(self.lib.new_fluid_synth(settings))
        self.fonts = {name: self.call("sfload", bytes(FOLDER / name), 0) for name in (*FONTS, HELD_OUT_FONT, *KITS)}
        if missing := [name for name, font in self.fonts.items() if font < 0]:
            raise FileNotFoundError(f"{FOLDER} lacks {missing}")

    def call(self, name: str, *arguments: object) -> int:
        return int(getattr(self.lib, "fluid_synth_" + name)(self.synth, *arguments))

    def play(self, rng: random.Random, part: Part, notes: list[Note], seconds: float, font: str) -> Samples:
        self.call("cc", 0, ALL_SOUND_OFF, 0)
        self.call("system_reset")
        bank = DRUM_BANK if part.role == "drum" else 0
        for choice in ((bank, part.program), (bank, 0), (0, 0)):
            if self.call("program_select", 0, self.fonts[font], *choice) == 0:
                break
        events: list[Event] = [(n.start, "noteon", (n.pitch, n.velocity)) for n in notes]
        events += [(n.end, "noteoff", (n.pitch,)) for n in notes]
        if part.role == "line" and (part.program in COMPASS or rng.random() < 0.3):
            events += expression(rng, part.program, notes, seconds)
        out, at = np.zeros((2, int(seconds * RATE)), np.float32), 0
        left, right = (ctypes.c_void_p(side.ctypes.data) for side in out)
        for time, name, arguments in [*sorted(events), (seconds, "cc", (ALL_SOUND_OFF, 0))]:
            until = min(out.shape[1], int(time * RATE))
            self.call("write_float", until - at, left, at, 1, right, at, 1)
            self.call(name, 0, *arguments)
            at = until
        mono: Samples = out.sum(axis=0)
        return mono


def expression(rng: random.Random, program: int, notes: list[Note], seconds: float) -> list[Event]:
    points = int(seconds * CONTROL_RATE)
    vibrato = rng.uniform(0, 0.3) if 40 <= program <= 43 else rng.choice((0, 0, 0, 0.08, 0.2))
    wheel = np.clip(8192 + 4096 * bend(rng, notes, points, vibrato, rng.uniform(0.02, 0.13)), 0, 16383)
    pedal = 127 * 10 ** (swell(rng, notes, points) / 40)  # the controller is squared into a gain
    events: list[Event] = [(i / CONTROL_RATE, "pitch_bend", (int(wheel[i]),)) for i in range(0, points, 2)]
    return events + [(i / CONTROL_RATE, "cc", (EXPRESSION, int(pedal[i]))) for i in range(0, points, 4)]
