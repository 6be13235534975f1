"""Tell a word or phrase from other things that people write on a list's line.

Each of those would otherwise become a phrase that nobody says, and so never be found.
"""

import re
import unicodedata

from liveclf.lexicon import phones
from liveclf.lexicon.language import DEFAULT_LANGUAGE

_LETTER = r"[^\W\d_]"
_PRONUNCIATION = "it holds a pronunciation, which needs its own column"
_SEVERAL = "it looks like several entries, which need a line each"
_GARBLED = 'its accents are garbled: save the file as "CSV UTF-8"'
_CAUSES = {
    # What é, ë and the like become when a file is read as Windows-1252 although it is from an
    # old Mac, from Excel's "CSV (MS-DOS)", or in UTF-8 twice over.
    r"[a-zŽ][ŽŸ•]|[aeiou]‘[a-rt-z]": _GARBLED,
    r"[a-z][‚‰‹Š]|‚‚": _GARBLED,
    r"Ã[\x80-\xbf]|\ufffd": _GARBLED,
    r"[\u0250-\u02af\u02c8\u02d0]": _PRONUNCIATION,
    rf"{_LETTER}.*[()\[\]{{}}].*{_LETTER}": "a part in brackets would have to be said too",
    rf"{_LETTER}.*\s/.*/$": _PRONUNCIATION,
    rf"{_LETTER}.*[/\\|;].*{_LETTER}": _SEVERAL,
    rf"^[^\s,]+(\s*,\s*[^\s,]+)+$|{_LETTER}(\t| {{3,}}){_LETTER}": _SEVERAL,
    rf"{_LETTER}.*(:|\s[-–—]+\s).*{_LETTER}": "what follows its colon or dash looks like a note",
    rf"{_LETTER}:$|^(//|-{{2}}|\*{{2}})": "it looks like a heading",
    r"(?i)\.(wav|mp3|mp4|flac|png|jpe?g)$": "it is the name of a file",
}


def is_spelt_in_phones(text: str) -> bool:
    """With a vowel, since a stress pattern (S W) or an onset (b l) reads as phones too."""
    try:
        sounds = phones.sounds(phones.parse(text, DEFAULT_LANGUAGE))
    except ValueError:
        return False
    return len(sounds) > 1 and any(sound in phones.VOWELS for sound in sounds)


def check_entry(text: str) -> None:
    """Raises ValueError with the cause."""
    text = unicodedata.normalize("NFC", text)
    words = text.split()
    for tail in (words[first:] for first in range(1, len(words))):
        # "say ah ah" and "uh oh" are phrases, so a consonant is needed too.
        has_consonant = any(not re.search("[aeiou]", word, re.IGNORECASE) for word in tail)
        if has_consonant and is_spelt_in_phones(" ".join(tail)):
            raise ValueError(_PRONUNCIATION)
    for pattern, cause in _CAUSES.items():
        if re.search(pattern, text):
            raise ValueError(cause)
