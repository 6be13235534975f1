"""Fit the head that says how likely a hit is the word that was said."""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from liveclf.acoustic.heads import Head
from liveclf.acoustic.model import Model
from liveclf.acoustic.track import Track
from liveclf.lexicon.phones import plain
from liveclf.lexicon.spelling import pronounce
from liveclf.lexicon.wordlist import WordList, load_text, load_words
from liveclf.scorer import Scorer
from liveclf.search.found import Found, locate
from liveclf.search.patterns import Patterns
from liveclf.search.stream import Search
from liveclf.spotting.evidence import sound_measures
from liveclf.spotting.quick import RIVALS
from training.corpora import tokens
from training.heads.fitting import clips, fit_head

# Set, language, column of the text, the set's weight, and the weight of a word that was said: in
# read speech a listed word is rarer than in a session that is about those words.
SETS = (
    ("background", "en", "sentence", 1, 9),
    ("dutch", "nl", "sentence", 3, 2.2),
    ("commands", "en", "text", 1, 9),
)
LISTED, AT_ONCE = 800, 100
SLOWEST = 16  # frames a phone


def candidates(patterns: Patterns, track: Track) -> Iterator[Found]:
    for step, hits in (
        Search(patterns).feed(track.hearing.tokens[0 : track.hearing.tokens.end]).items()
    ):
        yield from (locate(track.hearing, patterns.lang, hit, step + 1) for hit in hits[:RIVALS])


def fit_confidence(model: Model, speech: Path) -> Head:
    rows, said, weights, paces = [], [], [], []
    for name, lang, column, weight, if_said in SETS:
        labelled = clips(speech / name)
        counts = Counter(word for _, row in labelled for word in tokens(row[column]))
        sounds = {word: set(map(plain, ways)) for word, ways in pronounce(counts, lang).items()}
        length = {word: min(map(len, ways)) for word, ways in sounds.items()}
        # Nobody lists "the", and such words are mumbled.
        usable = [w for w, n in counts.items() if name == "commands" or (n < 6 and length[w] > 1)]
        listed = sorted(usable, key=lambda w: random.Random(w).random() * length[w] ** 2)[:LISTED]
        lists = -(-len(listed) // AT_ONCE)
        judges = [Patterns(load_words(listed[i::lists], lang)) for i in range(lists)]
        scorer = Scorer(WordList.of((), lang), model)
        for audio, row in labelled:
            track, spoken = scorer.find(audio, load_text(" ".join(tokens(row[column])), None, lang))
            for found in (found for judge in judges for found in candidates(judge, track)):
                sound, middle = sounds[found.hit.pattern.target.word], (found.start + found.end) / 2
                rows.append(sound_measures(track.hearing, lang, found))
                said.append(
                    any(
                        word.start <= middle <= word.end
                        and sound & sounds[word.hit.pattern.target.word]
                        for word in filter(None, spoken)
                    )
                )
                weights.append(weight * (if_said if said[-1] else 1))
                pace = min((found.end - found.start) / len(found.alignment.fit), SLOWEST)
                paces.append(pace if said[-1] and lang == "en" else np.nan)
    # A session's own words are stressed, so the slow ones among those read count for more.
    stress = np.square(paces)
    stress = np.nan_to_num(stress / np.nanmean(stress), nan=1)
    print(f"confidence: {sum(said)} true and {len(said) - sum(said)} false hits")
    return fit_head(rows, np.array(said, float), stress * weights)
