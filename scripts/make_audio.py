"""Synthesise the demo and the tests' audio with Kokoro-82M: no real person speaks in them."""

import argparse
import sys
from pathlib import Path

import numpy as np
import soundfile as sf

sys.path.insert(0, str(ROOT := Path(__file__).parents[1]))

from liveclf.lexicon.language import language
from liveclf.lexicon.spelling import by_rule, in_dictionary
from liveclf.units import RATE
from training.kokoro import Kokoro

PLAIN = {"speed": 1.1, "pitch": 0.92, "swing": 0.6}
SING_SONG = {"speed": 0.92, "vowel_speed": 0.75, "pitch": 1.4, "swing": 1.5}
SCRIPT = [
    ("i put the cup on the table yesterday .", PLAIN),
    ("look at the ball !", SING_SONG),
    ("where is the blicket ?", SING_SONG),
    ("we can go and buy a banana later .", PLAIN),
    ("the vindow was open all morning .", PLAIN),  # "window", with w said as v
    ("see the baby ? hello , baby !", SING_SONG),
    ("there is a ball under the window .", PLAIN),
]


TEST_WORDS = (
    "ball, cup, blicket, tall, doll, banana, ballroom, football, wet, vet, cat, cats, moon, red, "
    "red ball"
).split(", ")
BRITISH = {"card": "k ˈ ɑ ː d", "worse": "w ˈ ɜ ː s"}


def phones_of(text: str) -> list[str]:
    known, marked = in_dictionary(text.split(), "en") | {"vindow": ["v ˈ ɪ n d oʊ".split()]}, []
    for word in text.split():
        marked += (
            [" ", *known.get(word, [by_rule(word, language("en").voice)])[0]]
            if word.isalpha()
            else [word]
        )
    return marked[1:]


def save(path: Path, audio: np.ndarray) -> None:
    hiss = np.random.default_rng(0).normal(0, 2e-4, len(audio))
    sf.write(ROOT / path, 0.6 * audio / abs(audio).max() + hiss, RATE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--voices", type=Path, required=True, help="kokoro-js's voices folder")
    kokoro, pieces = Kokoro(parser.parse_args().voices), [np.zeros(RATE // 2)]
    for text, manner in SCRIPT:
        pieces += [kokoro.say(phones_of(text), {"af_heart": 1}, **manner), np.zeros(RATE * 3 // 4)]
    save(Path("src/liveclf/demo/synthetic-speech.flac"), np.concatenate(pieces))
    for word in TEST_WORDS:
        audio = kokoro.say(phones_of(f"{word} ."), {"af_heart": 0.5, "af_bella": 0.5})
        save(Path(f"tests/audio/{word.replace(' ', '-')}.flac"), audio)
    for word, said in BRITISH.items():
        save(
            Path(f"tests/audio/british-{word}.flac"),
            kokoro.say([*said.split(), "."], {"bf_emma": 1}),
        )


if __name__ == "__main__":
    main()
