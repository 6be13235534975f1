"""A model to imitate: the teacher's recording, or else espeak-ng saying the word's phones."""

from liveclf.audio.files import AudioFile
from liveclf.audio.resample import Resampler, as_floats
from liveclf.errors import about
from liveclf.lexicon import espeak, phones
from liveclf.lexicon.language import language
from liveclf.lexicon.wordlist import Target
from liveclf.units import Floats

_MAX_SECONDS = 30


def model_audio(target: Target, lang: str) -> Floats:
    """At the pipeline's rate."""
    if target.recording:
        with about(target.recording):
            return AudioFile(target.recording).whole(_MAX_SECONDS)
    own_names = phones.table(language(lang).espeak_names) | {phones.BOUNDARY: " "}
    names = "|".join(own_names.get(phone, phone) for phone in target.ways[0])
    samples, rate = espeak.speak(names.replace("| |", " "), language(lang).voice.name)
    return Resampler(rate).feed(as_floats(samples), last=True)
