"""Find the model and rebuild the word list with which a recording was made."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from liveclf.acoustic.card import fingerprint
from liveclf.acoustic.model import Model, read_ways
from liveclf.errors import LiveclfError
from liveclf.lexicon.forms import Form
from liveclf.lexicon.typical_errors import typical_errors
from liveclf.lexicon.wordlist import Target, WordList
from liveclf.recording.manifest import Manifest

_KEPT_MODELS = 4


@functools.cache
def installed_model() -> Model:
    return Model.load()


@functools.lru_cache(_KEPT_MODELS)
def _load(path: Path, changed: int) -> Model:
    """A study's recordings share a model. `changed` keeps a replaced file from passing for it."""
    return Model.load(path)


def _candidates(manifest: Manifest, folder: Path, given: Path | None) -> Iterator[Model]:
    yield installed_model()
    paths = [given] if given else []
    if manifest.model_file:
        # After a study was copied, the model mostly lies in a folder above its recordings.
        name = PureWindowsPath(manifest.model_file).name  # this splits at either kind of slash
        paths.append(Path(manifest.model_file))
        paths += [above / name for above in (folder.resolve(), *folder.resolve().parents)]
    for path in paths:
        with contextlib.suppress(LiveclfError, OSError, ValueError):
            yield _load(path.resolve(), path.stat().st_mtime_ns)


def find_model(manifest: Manifest, folder: Path, given: Path | None = None) -> Model | None:
    """A model is known by its content. None if it, or the checker that was used, is gone."""
    checker = manifest.settings.get("checker")
    for model in _candidates(manifest, folder, given):
        is_same = manifest.settings.get("model") == (
            model.fingerprint if manifest.format > 1 else fingerprint(model.stored_card)
        )
        if is_same and (not checker or model.checker.fingerprint == checker):
            return model
    return None


def whole_list(manifest: Manifest, model: Model) -> WordList:
    lists = [list_for(manifest, model, word) for word in manifest.settings["words"]]
    targets = tuple(words.targets[0] for words in lists)
    return WordList(targets, manifest.settings["lang"], lists[0].errors if lists else ())


def list_for(manifest: Manifest, model: Model, word: str) -> WordList:
    """A list of that word alone, said as the recording's list said it.

    Raises LiveclfError for an unlisted word that cannot be pronounced.
    """
    settings = manifest.settings
    lang = settings["lang"]
    errors = manifest.own_errors() + typical_errors(lang)
    if word not in settings["words"]:
        return replace(model.word_list([word], lang), errors=errors)
    ways = read_ways(settings["words"][word])
    target = Target(word, ways)
    # Where the lexicon or the model gave those ways, it also knows the other accepted ones.
    with contextlib.suppress(LiveclfError):
        looked_up = model.word_list([word], lang).targets[0]
        if looked_up.ways == ways:
            target = replace(looked_up, word=word)
    forms = manifest.forms().get(word, {})
    target = replace(
        target,
        forms=tuple(Form(text, read_ways(its)) for text, its in forms.items()),
        error=manifest.watched_errors().get(word),
    )
    return WordList((target,), lang, errors)
