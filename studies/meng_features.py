"""Meng's front end: MFCCs, and three ways to normalise a speaker, none of which needs a text."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import librosa
import numpy as np
from scipy.fft import dct
from sklearn.mixture import GaussianMixture

from liveclf.learn.clips import LabelledClip
from liveclf.units import RATE, Floats

BANDS, CEPSTRA, HOP = 23, 13, 160
DCT = dct(np.eye(BANDS, dtype=np.float32), norm="ortho")[:, :CEPSTRA]
_WARPS = (0.82, 0.88, 0.94, 1.0, 1.06, 1.12, 1.18)
_FFT, _WINDOW, _KNEE = 512, 400, 6000
_PRIOR_FRAMES = 200  # pulls a speaker with little speech towards no adaptation


@functools.cache
def _filters(warp: float) -> Floats:
    """Mel triangles on a frequency axis that is stretched up to the knee, and ends in place."""
    top, edges = RATE / 2, librosa.mel_frequencies(BANDS + 2, fmin=20, fmax=RATE / 2, htk=True)
    edges = np.interp(edges, [0, _KNEE, top], [0, _KNEE * warp, top])
    bins = np.fft.rfftfreq(_FFT, 1 / RATE)
    triangles = [np.interp(bins, edges[b : b + 3], [0, 1, 0]) for b in range(BANDS)]
    return np.array(triangles, np.float32).T


def _warped_mfccs(clip: LabelledClip) -> Floats:
    """Frame by warp by coefficient."""
    power = np.abs(librosa.stft(clip.audio(), n_fft=_FFT, hop_length=HOP, win_length=_WINDOW)) ** 2
    return np.stack([np.log(power.T @ _filters(w) + 1e-7) @ DCT for w in _WARPS], axis=1)


def _standard(frames: Floats) -> Floats:
    return (frames - frames.mean(axis=0)) / (frames.std(axis=0) + 1e-6)


def _mixture(clips: Sequence[Floats]) -> GaussianMixture:
    frames = np.concatenate(clips)
    mixture = GaussianMixture(32, covariance_type="diag", tol=0.01, reg_covar=1e-3, random_state=0)
    return mixture.fit(frames[:: len(frames) // 20_000 + 1].astype(float))


def _best_warp(mixture: GaussianMixture, warped: Floats) -> Floats:
    return max(warped.swapaxes(0, 1), key=lambda frames: mixture.score(frames[::3]))


def _adapted(mixture: GaussianMixture, frames: Floats) -> Floats:
    """Constrained MLLR: the affine map that makes the frames likeliest, found row by row."""
    extended = np.hstack([frames, np.ones((len(frames), 1))])
    shares, transform = mixture.predict_proba(frames), np.eye(CEPSTRA, CEPSTRA + 1)
    weights = shares @ mixture.precisions_
    squares = [(extended.T * w) @ extended + _PRIOR_FRAMES * np.eye(CEPSTRA + 1) for w in weights.T]
    inverses = np.linalg.inv(squares)
    targets = (shares @ (mixture.means_ * mixture.precisions_)).T @ extended
    targets += _PRIOR_FRAMES * transform
    for row in list(range(CEPSTRA)) * 5:
        cofactors = np.append(np.linalg.inv(transform[:, :-1])[:, row], 0)
        a, b = (cofactors @ inverses[row] @ v for v in (cofactors, targets[row]))
        scale = (np.sqrt(b * b + 4 * a * len(frames)) - b) / (2 * a)
        transform[row] = (scale * cofactors + targets[row]) @ inverses[row]
    return (extended @ transform.T).astype(np.float32)


def stages(clips: Sequence[LabelledClip], trained: int) -> Iterator[list[Floats]]:
    """Every clip's frames: plain, then with CMVN, VTLN and adaptation added in turn.

    Only the first `trained` clips shape what the speakers are normalised towards.
    """
    speakers = defaultdict(list)
    for i, clip in enumerate(clips):
        speakers[i < trained, clip.speaker].append(i)

    def per_speaker(change: Callable[[Floats], Floats], frames: list[Floats]) -> list[Floats]:
        changed = list(frames)
        for own in speakers.values():
            whole = change(np.concatenate([frames[i] for i in own]))
            ends = np.cumsum([len(frames[i]) for i in own])
            for i, part in zip(own, np.split(whole, ends[:-1]), strict=True):
                changed[i] = part
        return changed

    warped, unwarped = list(map(_warped_mfccs, clips)), _WARPS.index(1.0)
    pooled = np.concatenate([frames[:, unwarped] for frames in warped[:trained]])
    mean, spread = pooled.mean(axis=0), pooled.std(axis=0)
    yield [(frames[:, unwarped] - mean) / spread for frames in warped]
    warped = per_speaker(_standard, warped)
    yield (frames := [each[:, unwarped] for each in warped])
    for _ in range(2):  # the first mixture is blurred by the very differences that warping removes
        frames = per_speaker(functools.partial(_best_warp, _mixture(frames[:trained])), warped)
    yield frames
    yield per_speaker(functools.partial(_adapted, _mixture(frames[:trained])), frames)
