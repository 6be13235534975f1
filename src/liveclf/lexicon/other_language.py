"""Notice a list that is in the other language.

A word counts as English if CMUdict has it and its spelling is unlike Dutch, and as Dutch if the
reverse holds. Most made-up words, and words that both languages have, count as neither.
"""

from collections.abc import Collection

from liveclf.lexicon import cmudict
from liveclf.lexicon.language import language
from liveclf.lexicon.letter_model import letter_model

OTHER = {"en": ("nl", "Dutch"), "nl": ("en", "English")}
_LIKE_DUTCH = 0.7  # of a word's runs of four letters are common in Dutch
_FEWEST = 2
_LEAST_SHARE = 0.45  # of the words that could not be in both languages
_MAJORITY = 2  # times as many as count for the list's own language


def words_in_other_language(words: Collection[str], lang: str) -> list[str]:
    """Those of the normalised words that give the list away; none if it may well be in `lang`."""
    if len(words) < _FEWEST or lang not in OTHER:
        return []
    in_dictionary = cmudict.look_up(words)
    if lang == "en" and len(words) - len(in_dictionary) < _FEWEST:
        return []  # so that an English list does not wait for the Dutch model
    model = letter_model(str(language("nl").letter_model))
    like_dutch = {word for word in words if model.common_share(word) >= _LIKE_DUTCH}
    dutch = [word for word in words if word in like_dutch and word not in in_dictionary]
    english = [word for word in words if word in in_dictionary and word not in like_dutch]
    needed = max(_FEWEST, _LEAST_SHARE * (len(words) - len(like_dutch & in_dictionary.keys())))
    own, other = (english, dutch) if lang == "en" else (dutch, english)
    return other if len(other) >= needed and len(other) > _MAJORITY * len(own) else []
