"""A model to imitate: the teacher's recording, or else espeak-ng saying the word's phones."""

from liveclf.audio.files import AudioFile
from liveclf.audio.resample import Resampler, as_floats
from liveclf.errors import about
from liveclf.lexicon import espeak, phones
from liveclf.lexicon.spelling import VOICES
from liveclf.lexicon.wordlist import Target
from liveclf.units import Floats

_MAX_SECONDS = 30
# espeak-ng's own names for the phones, where they differ from IPA.
_SHARED = "pʰ=p tʰ=t kʰ=k ɡ=g tʃ=tS dʒ=dZ θ=T ð=D ʃ=S ʒ=Z ŋ=N ɹ=r ɪ=I ɛ=E ə=@ ˈ=' e=e: o=o: "
_NAMES = {
    "en": phones.table(
        _SHARED
        + "ʋ=v i=i: eɪ=eI æ=a ɑ=A: ɔ=O: oʊ=oU ʊ=U u=u: ʌ=V ɝ=3: aɪ=aI aʊ=aU ɔɪ=OI y=u: ʏ=U ø=3: "
        "ɛi=eI œy=aU"
    ),
    "nl": phones.table(
        _SHARED
        + "ʋ=v# a=a: ɑ=A ɔ=O ʏ=8 ø=Y: ɛi=EI œy=Wy aʊ=VU eɪ=e: oʊ=o: æ=E ʊ=u ʌ=A ɝ=@r aɪ=a:j ɔɪ=Oj"
    ),
}


def model_audio(target: Target, lang: str) -> Floats:
    """At the pipeline's rate."""
    if target.recording:
        with about(target.recording):
            return AudioFile(target.recording).whole(_MAX_SECONDS)
    names = "|".join(
        " " if phone == phones.BOUNDARY else _NAMES[lang].get(phone, phone)
        for phone in target.ways[0]
    )
    samples, rate = espeak.speak(names.replace("| |", " "), VOICES[lang])
    return Resampler(rate).feed(as_floats(samples), last=True)
