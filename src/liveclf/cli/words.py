"""`liveclf words`, and the word list and model that every command starts from."""

import json
from pathlib import Path

from liveclf.acoustic.model import Model
from liveclf.errors import UsageError
from liveclf.lexicon.confusable import alike_pairs, homophones
from liveclf.lexicon.phones import written
from liveclf.lexicon.wordlist import WordList
from liveclf.storage.text import padded, printable, tell


def load_setup(
    words: str | None,
    lang: str | None,
    errors: Path | None,
    model_file: Path | None,
    needs_words: bool = True,
) -> tuple[WordList, Model]:
    """What the shared options ask for. A lab's own model brings its words."""
    model = Model.load(model_file)
    if words is None and needs_words:
        if not model.own_words:
            raise UsageError("Give the words to listen for, such as --words ball,cup.")
        listed = model.word_list([target.word for target in model.own_words.values()], lang, errors)
    else:
        listed = model.word_list(words, lang, errors)
    for warning in listed.warnings:
        tell(f"warning: {warning}")
    if needs_words and len(listed.targets) == 1 and listed.targets[0].word.count(" ") > 1:
        tell(f"warning: {listed.targets[0].word!r} is one phrase. Put commas between words.")
    for first, second in homophones(listed) if not model.own_words else ():
        tell(f"warning: {first!r} and {second!r} sound the same, so they cannot be told apart.")
    return listed, model


def run_words(
    words: str | None, lang: str | None, errors: Path | None, model: Path | None, as_json: bool
) -> None:
    if words is None and model is None:
        raise UsageError("Give the words to show, as in: liveclf words ball,cup")
    listed, _ = load_setup(words, lang, errors, model)
    pairs = alike_pairs(listed)
    width = max(len(target.word) for target in listed.targets)
    for target in listed.targets:
        ways = [written(way) for way in (*target.ways, target.british) if way]
        forms = [form.text for form in target.forms]
        if as_json:
            its_pairs = (pair for pair in pairs if target.word in pair)
            alike = [other for pair in its_pairs for other in pair if other != target.word]
            entry = {"word": target.word, "pronunciations": ways, "alike": alike, "forms": forms}
            print(json.dumps(entry, ensure_ascii=False))
        else:
            also = f"   (also {', '.join(forms)})" if forms else ""
            print(printable(f"{padded(target.word, width)}  {'   or   '.join(ways)}{also}"))
    if pairs:
        tell(
            "warning: one sound apart, so easy to confuse: "
            + ", ".join(f"{a}/{b}" for a, b in pairs)
        )
