"""Spelling to IPA, and phones to sound, with the espeak-ng library.

It is called directly because the usual wrapper takes half a second to import.
"""

import ctypes
import functools
import locale
import os
import re
import sys
import threading

import espeakng_loader
import numpy as np
from numpy.typing import NDArray

from liveclf.errors import LiveclfError

# Constants from speak_lib.h.
_NO_PLAYBACK, _DONT_EXIT, _UTF8 = 2, 0x8000, 1
_PHONEMES, _RATE_PARAMETER, _WORDS_A_MINUTE = 0x100, 1, 130
_IPA_WITH_UNDERSCORES = 0x02 | ord("_") << 8
_LANGUAGE_SWITCH = re.compile(r"\(.*?\)")
_lock = threading.Lock()  # the library keeps its voice and output in globals


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    data = espeakng_loader.get_data_path()
    if sys.platform == "win32":
        # Paths follow the C locale there, and espeak-ng sets that to UTF-8 between finding its
        # folder and opening the files in it. Set first, one encoding serves both.
        locale.setlocale(locale.LC_CTYPE, ".UTF-8")
    if library.espeak_Initialize(_NO_PLAYBACK, 0, os.fsencode(data), _DONT_EXIT) <= 0:
        raise LiveclfError(
            f"espeak-ng cannot read {data}. Reinstall liveclf in a short, plain path."
        )
    return library


@functools.lru_cache(maxsize=1)
def _select(voice: str) -> None:
    if _library().espeak_SetVoiceByName(voice.encode()):
        raise LiveclfError(f"espeak-ng has no voice {voice!r}. Reinstall espeakng-loader.")


def ipa(text: str, voice: str) -> list[list[str]]:
    """The IPA symbols of each word of `text`."""
    clauses = []
    with _lock:
        _select(voice)
        cursor = ctypes.pointer(ctypes.c_char_p(text.encode()))
        while cursor.contents.value:
            clause = _library().espeak_TextToPhonemes(cursor, _UTF8, _IPA_WITH_UNDERSCORES)
            clauses.append((clause or b"").decode())
    words = _LANGUAGE_SWITCH.sub("", " ".join(clauses)).split()
    return [word.replace("_", " ").split() for word in words]


def speak(phonemes: str, voice: str) -> tuple[NDArray[np.int16], int]:
    """Samples and their rate, for phones in espeak-ng's own notation."""
    chunks: list[bytes] = []

    def collect(samples: int | None, count: int, events: int) -> int:
        chunks.append(ctypes.string_at(samples, 2 * count) if samples else b"")
        return 0

    callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(
        collect
    )
    text = f"[[{phonemes}]]".encode()
    with _lock:
        _select(voice)
        library = _library()
        library.espeak_SetSynthCallback(callback)
        library.espeak_SetParameter(_RATE_PARAMETER, _WORDS_A_MINUTE, 0)
        if library.espeak_Synth(
            text, ctypes.c_size_t(len(text) + 1), 0, 0, 0, _UTF8 | _PHONEMES, None, None
        ):
            raise LiveclfError(
                "espeak-ng cannot say this word. Name a recording of it in the list."
            )
        rate = library.espeak_ng_GetSampleRate()
    return np.frombuffer(b"".join(chunks), np.int16), rate
