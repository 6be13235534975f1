"""Transcribe a finished recording, and leave alone whatever a person has done in it."""

from pathlib import Path

import numpy as np

from liveclf.audio.files import AudioFile
from liveclf.audio.resample import Resampler, as_floats
from liveclf.batch.progress import Progress
from liveclf.errors import LiveclfError
from liveclf.events import Event, NearMiss, Speech, Utterance, Word
from liveclf.pipeline import Pipeline
from liveclf.recording import derived
from liveclf.recording.annotation import Annotation
from liveclf.recording.draft import word_id
from liveclf.recording.editor import Editor
from liveclf.recording.edits import WordEdit
from liveclf.recording.folder import Folder
from liveclf.recording.own_model import find_model, installed_model, whole_list
from liveclf.recording.textgrid import TEXTGRID, Interval
from liveclf.recording.transcribed import TRANSCRIBED, write_transcribed
from liveclf.recording.writer import EVENTS, claim_briefly
from liveclf.storage.jsonl import read_events
from liveclf.storage.whole import remove_file
from liveclf.transcription.recogniser import Recogniser
from liveclf.transcription.resumable import Resumable
from liveclf.transcription.revise import Reviser, middle
from liveclf.transcription.transcriber import Transcriber


def add_transcript(
    path: Path, recogniser: Recogniser, model: Path | None = None, checked: bool | None = None
) -> str | None:
    """Returns a sentence on what changed, or None if it had a transcript.

    `checked` is None to go by what the recording remembers.
    """
    editor = Editor(path, model)
    folder = editor.folder
    if (path / TRANSCRIBED).exists():
        editor.export()  # in case the run that wrote it was stopped there
    if (path / TRANSCRIBED).exists() or "recogniser" in folder.manifest.settings:
        return None
    if not folder.audio:
        raise LiveclfError("Its audio is missing, or was not kept. Put it back, if there is any.")
    resumable = Resumable(recogniser)
    resumable.folder = path
    pipeline = _pipeline(folder, model)
    own = list(read_events(path / EVENTS))
    revised = _second_pass(folder, folder.audio, own, pipeline, resumable)

    editor = Editor(path, model)  # people may have worked on it meanwhile
    if editor.folder.manifest.started != folder.manifest.started:
        raise LiveclfError("It was replayed in the meantime. Run the same command again.")
    editor.export(always_stamp=True)
    is_checked = editor.folder.manifest.checked if checked is None else checked
    events = _merged(own, revised, None if is_checked else _worked_on(editor))
    _store(editor, events, recogniser.fingerprint, pipeline.model.fingerprint)
    resumable.forget()
    Editor(path, model).export()
    return _outcome(editor.predicted, Annotation(events, folder.manifest.seconds))


def _pipeline(folder: Folder, model_file: Path | None) -> Pipeline:
    """The installed model stands in for that of an earlier release, but not for a lab's own."""
    manifest = folder.manifest
    model = find_model(manifest, folder.path, model_file)
    if not model and manifest.model_file:
        raise LiveclfError(
            f"The model that made it is gone. Put {manifest.model_file} back, "
            "or name it with --model."
        )
    model = model or installed_model()
    sensitivity = manifest.settings.get("sensitivity", 0.5)
    return Pipeline(whole_list(manifest, model), sensitivity=sensitivity, model=model)


def _second_pass(
    folder: Folder, audio: AudioFile, own: list[Event], pipeline: Pipeline, recogniser: Recogniser
) -> list[Speech]:
    is_one_word = folder.manifest.settings.get("one_word")
    reviser = None if is_one_word else Reviser(pipeline.model, pipeline.words, pipeline.steps)
    transcriber = Transcriber(recogniser, reviser)
    for baseline, start in folder.manifest.timed_baselines():
        transcriber.baselines.give(baseline, start)
    resampler = Resampler(audio.rate)
    progress = Progress(audio)
    nothing = np.empty(0, np.float32)
    events = transcriber.feed(nothing, own)
    for samples in audio.samples():
        events += transcriber.feed(resampler.feed(as_floats(samples)))
        progress.advance(samples)
    return events + transcriber.feed(resampler.feed(nothing, last=True)) + transcriber.finish()


def _worked_on(editor: Editor) -> list[Interval]:
    """Every place of a word or near miss that a person has judged, moved or added."""
    judged = (said for said in editor.folder.annotation.words if said.status != "predicted")
    return [
        *(edit.word for edit in editor.edits if isinstance(edit, WordEdit)),
        *(Interval(said.start, said.end, said.word) for said in judged),
        *map(word_id, editor.folder.annotation.removed),
    ]


def _merged(own: list[Event], revised: list[Speech], kept: list[Interval] | None) -> list[Event]:
    """The words stay as they were in the `kept` places, or with None, everywhere."""

    def is_kept(event: Event) -> bool:
        if not isinstance(event, Word | NearMiss):
            return not isinstance(event, Utterance)
        return kept is None or any(
            start <= middle(event) <= end
            or (label == event.word and start < event.end and event.start < end)
            for start, end, label in kept
        )

    return [*filter(is_kept, own), *(event for event in revised if not is_kept(event))]


def _store(editor: Editor, events: list[Event], recogniser: str, model: str) -> None:
    """Tables that nobody has changed go, and whoever opens the folder writes them anew."""
    path = editor.folder.path
    with claim_briefly(path):
        edited = derived.edited(path, editor.predicted, editor.folder.manifest.format)
        for name in derived.DERIVED.keys() - {TEXTGRID, *edited}:
            remove_file(path / name)
        write_transcribed(path, events, recogniser, model)


def _outcome(before: Annotation, after: Annotation) -> str:
    def lacking(one: Annotation, other: Annotation) -> int:
        return sum(not any(map(said.is_same, other.words)) for said in one.words)

    return (
        f"transcribed, with {lacking(after, before)} more word(s) found and "
        f"{lacking(before, after)} taken back."
    )
