"""What the sounds alone say about a hit."""

import numpy as np

from liveclf.acoustic.hearing import Hearing
from liveclf.acoustic.tokens import TOKENS, numbers
from liveclf.lexicon.language import language
from liveclf.lexicon.likeness import rarity
from liveclf.lexicon.phones import words_of
from liveclf.search.found import Found

_LONG_FRAMES = 60  # beyond this, a word's length says no more


def sound_measures(hearing: Hearing, lang: str, found: Found) -> dict[str, float]:
    """Stored models name these, so none may go."""
    fit = found.alignment.fit
    hit = found.hit
    # A phrase gets no more leeway than its longest word, or "red doll" would be "red ball".
    longest = numbers(max(words_of(hit.pattern.said), key=len))
    return {
        "score": hit.score,
        # Rare sounds seldom match by chance, and in mumbled speech anything nearly matches.
        "rarity": float(rarity(TOKENS, lang)[longest].sum()),
        "clarity": float(hearing.tokens[hit.first : hit.last + 1].max(axis=1).sum()),
        "fit": float(fit.mean()),
        "worst_fit": float(fit.min()),
        "first_fit": float(fit[0]),
        "last_fit": float(fit[-1]),
        "phones": len(longest),
        "log_phones": float(np.log(len(longest))),
        "log_frames": float(np.log(min(found.end - found.start, _LONG_FRAMES))),
        "dutch": float(language(lang).model_input),
    }
