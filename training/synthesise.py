"""Make synthetic words (real, made-up and with one sound changed), and Dutch phrases.

Read sentences teach a model to expect words. These teach it to hear whatever was said, slowly and
in a high, swinging voice too. The phrases give Dutch more voices than its two real ones.
Appends to `clips.tsv`, and continues where it stopped.
"""

import argparse
import itertools
import random
import re
import time
from pathlib import Path

import soundfile as sf

from liveclf.lexicon import phones, spelling
from liveclf.lexicon.language import language
from liveclf.lexicon.letter_model import letter_model
from liveclf.lexicon.phones import STRESS, VOWELS
from training.corpora import tokens
from training.held_out import is_held_out
from training.kokoro import Kokoro

NUCLEI = {
    "en": "i ɪ eɪ ɛ æ ɑ ɔ oʊ ʊ u ʌ ɝ aɪ aʊ ɔɪ".split(),
    "nl": "i ɪ e ɛ a ɑ ɔ o u y ʏ ø ɛi œy aʊ".split(),
}
ONSETS = {
    "en": "p b t d k ɡ tʃ dʒ f v θ ð s z ʃ h h m n l ɹ j w".split(),
    "nl": "p b t d k f v s z x h m n l r j ʋ".split(),
}
CODAS = {
    "en": "p b t d d k ɡ tʃ dʒ f v θ ð s z ʃ m n ŋ l".split(),
    "nl": "p t k f s x m n l r".split(),
}


def vocabulary(corpora: Path) -> dict[str, list[list[str]]]:
    """Stress-marked phones of real words of up to three syllables."""

    def words(pattern: str) -> set[str]:
        text = " ".join(path.read_text(encoding="utf-8") for path in corpora.glob(pattern))
        return set(re.findall(r"\b[a-z]{3,}\b", text.lower()))

    english = spelling.in_dictionary(sorted(words("LibriSpeech/*/*/*/*.txt")), "en")
    dutch = letter_model(language("nl").letter_model).read(
        words("flemishguy/metadata.csv") | words("nathalie/verified/metadata.csv")
    )
    marked = {"en": english, "nl": dutch}
    return {
        lang: [
            way
            for _, (way, *_) in sorted(ways.items())
            for _ in range({1: 4, 2: 2, 3: 1}.get(sum(p in VOWELS for p in way), 0))
        ]
        for lang, ways in marked.items()
    }


def dutch_phrase(rng: random.Random, sentences: list[str]) -> list[list[str]]:
    words = tokens(rng.choice(sentences))
    words = words[rng.randrange(max(1, len(words) - 9)) :][:10]
    return [list(ways[-1]) for w in words if (ways := spelling.pronounce([w], "nl")[w])]


def invent(rng: random.Random, real: list[list[str]], lang: str) -> list[str]:
    word, kind = list(rng.choice(real)), rng.random()
    if kind < 0.35:
        word = [rng.choice(ONSETS[lang]), STRESS, rng.choice(NUCLEI[lang]), rng.choice(CODAS[lang])]
        open_syllable = rng.random() < 0.2 and word[2] not in "ɪɛæʊʌʏ"
        return word[rng.random() < 0.08 : 3 if open_syllable else 4]
    if kind < 0.5 and STRESS in word[:-1]:
        word[word.index(STRESS) + 1] = rng.choice(NUCLEI[lang])
    elif kind < 0.6 and word[1] == STRESS:
        word[0] = rng.choice(ONSETS[lang])
    return word


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--voices", type=Path, required=True, help="kokoro-js's voices folder")
    parser.add_argument("--clips", type=int, default=2000)
    parser.add_argument("--first", type=int, default=0, help="to share the work among processes")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="stop after this long")
    args = parser.parse_args()
    folder = args.corpora / "synthetic"
    folder.mkdir(exist_ok=True)
    kokoro, real = Kokoro(args.voices), vocabulary(args.corpora)
    natives = {
        "en": [v for v in kokoro.voices if v[0] == "a" and v != "af_nicole"],  # she whispers
        "nl": [v for v in kokoro.voices if v[0] in "efhip"],  # their languages have Dutch's sounds
    }
    sentences = re.findall(
        r"\|(\D+)\n", (args.corpora / "nathalie/verified/metadata.csv").read_text(encoding="utf-8")
    )
    deadline = time.monotonic() + 60 * args.minutes
    numbers = range(args.first, args.first + args.clips)
    for n in itertools.takewhile(lambda _: time.monotonic() < deadline, numbers):
        if (path := folder / f"{n}.flac").exists():
            continue
        rng = random.Random(n)
        if is_phrase := rng.random() < 0.4:
            lang, words = "nl", dutch_phrase(rng, sentences)
            text = [*(item for word in words for item in (" ", *word)), rng.choice("..?")][1:]
        else:
            lang = "nl" if rng.random() < 0.2 else "en"
            words = [invent(rng, real[lang], lang) for _ in range(rng.choice([1, 5, 8]))]
            text = [item for word in words for item in (*word, rng.choice("...!?"), " ")][:-1]
        said = [phones.sounds(phones.aspirated(w) if lang == "en" else w) for w in words]
        if any(map(is_held_out, said)):
            continue
        first, second = rng.choice(natives[lang]), rng.choice(list(kokoro.voices))
        share = rng.uniform(0, 0.9 if is_phrase else 0.45) if second != first else 0
        high = rng.random() < 0.35 and not is_phrase
        audio = kokoro.say(
            text,
            {second: share, first: 1 - share},
            lang,
            speed=rng.uniform(0.92, 1.1),
            vowel_speed=1 if is_phrase else rng.uniform(0.7, 1.0),
            pitch=rng.uniform(1.2, 1.7) if high else rng.uniform(0.85, 1.15),
            swing=rng.uniform(0.9, 1.4) if high else rng.uniform(0.6, 1.1),
        )
        sf.write(path, audio / max(1, abs(audio).max()), 16000)
        with (folder / "clips.tsv").open("a", encoding="utf-8") as table:
            print(path.name, lang, " ".join(phones.join(said)), sep="\t", file=table)


if __name__ == "__main__":
    main()
