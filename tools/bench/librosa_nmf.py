"""Separates a recording with librosa and scikit-learn, into OUT/NAME/stem1.wav and so on.

Components are clustered by their MFCCs where there are more of them than stems.
"""

import argparse
from pathlib import Path

import librosa
import numpy as np
import soundfile
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.decomposition import non_negative_factorization

FLOOR = 1e-12


def cluster(templates: NDArray[np.float32], rate: int, stems: int) -> NDArray[np.int_]:
    """Returns each template's stem."""
    if templates.shape[1] == stems:
        return np.arange(stems)
    bands = librosa.feature.melspectrogram(S=librosa.util.normalize(templates) ** 2, sr=rate, n_mels=40)
    timbres = librosa.feature.mfcc(S=librosa.power_to_db(bands), n_mfcc=14)[1:].T
    return KMeans(stems, n_init=10, random_state=0).fit(timbres).labels_


def separate(path: Path, folder: Path, stems: int, rank: int, iterations: int) -> None:
    channels, rate = librosa.load(path, sr=None, mono=False)
    channels = np.atleast_2d(channels)
    x = librosa.stft(channels, n_fft=1 << round(np.log2(0.09 * rate)))
    y = np.ascontiguousarray(np.mean(np.abs(x), axis=0))
    w, h, _ = non_negative_factorization(
        y, n_components=rank, init="nndsvda", solver="mu", beta_loss=1, max_iter=iterations, tol=0, random_state=0
    )
    w, h = w + FLOOR, h + FLOOR
    owners, whole = cluster(w, int(rate), stems), w @ h
    folder.mkdir(parents=True, exist_ok=True)
    for stem in range(stems):
        own = owners == stem
        sound = librosa.istft(x * (w[:, own] @ h[own] / whole), length=channels.shape[1])
        soundfile.write(folder / f"stem{stem + 1}.wav", sound.T, rate, "FLOAT")


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("file", type=Path)
    flags.add_argument("-o", dest="out", type=Path, default=Path("separated"))
    flags.add_argument("-k", dest="stems", type=int, required=True)
    flags.add_argument("--rank", type=int, default=0)
    flags.add_argument("--iterations", type=int, default=200)
    a = flags.parse_args()
    separate(a.file, a.out / a.file.stem, a.stems, max(a.rank, a.stems), a.iterations)


if __name__ == "__main__":
    main()
