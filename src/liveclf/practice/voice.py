"""A model to imitate: the teacher's recording, or else espeak-ng saying the prompt's phones."""

from liveclf.audio.files import AudioFile
from liveclf.audio.resample import Resampler, as_floats
from liveclf.errors import about
from liveclf.lexicon import espeak, phones
from liveclf.lexicon.language import language
from liveclf.practice.prompts import Prompt
from liveclf.units import Floats

_MAX_SECONDS = 30


def model_audio(prompt: Prompt, lang: str) -> Floats:
    """At the pipeline's rate."""
    if prompt.recording:
        with about(prompt.recording):
            return AudioFile(prompt.recording).whole(_MAX_SECONDS)
    own_names = phones.table(language(lang).espeak_names) | {phones.BOUNDARY: " "}
    said = phones.join(word.ways[0] for word in prompt.words)
    names = "|".join(own_names.get(phone, phone) for phone in said)
    samples, rate = espeak.speak(names.replace("| |", " "), language(lang).voice.name)
    return Resampler(rate).feed(as_floats(samples), last=True)
