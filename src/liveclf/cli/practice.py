"""`liveclf practice`."""

import json
from pathlib import Path

from liveclf.acoustic.model import Model
from liveclf.audio.files import AudioFile
from liveclf.audio.microphone import Microphone
from liveclf.audio.paced import Paced
from liveclf.audio.source import Source
from liveclf.cli.running import run_screen, stop_on_signals, wants_dashboard
from liveclf.errors import LiveclfError, UsageError, about
from liveclf.events import Alert
from liveclf.lexicon.wordlist import WordList
from liveclf.listeners.console import Console
from liveclf.practice.drill import Drill
from liveclf.practice.feedback import Feedback
from liveclf.practice.history import COLUMNS, History, progress_text
from liveclf.storage.jsonl import as_dict, to_line
from liveclf.storage.text import printable, table_text, tell


def show_history(history: History, export: Path | None, as_json: bool) -> None:
    if export:
        if export.exists():
            raise LiveclfError(f"{export} exists, and is never overwritten. Give a new name.")
        export.write_text(
            table_text(COLUMNS, rows := history.attempts(), ",", ""), encoding="utf-8-sig"
        )
        tell(f"Wrote {len(rows)} attempts to {export}.")
    elif as_json:
        print(
            json.dumps(
                {"words": history.by_word(), "errors": history.by_error()},
                ensure_ascii=False,
                default=as_dict,
            )
        )
    else:
        print("\n".join(map(printable, progress_text(history))))


def run_practice(
    words: WordList,
    model: Model,
    history: History,
    file: Path | None,
    device: str | None,
    channel: int | None,
    keep_audio: Path | None,
    as_json: bool,
) -> None:
    if missing := [
        str(t.recording) for t in words.targets if t.recording and not t.recording.is_file()
    ]:
        raise UsageError(
            f"The list names recordings that do not exist: {', '.join(missing)}. "
            "Correct or remove them."
        )
    if keep_audio:
        keep_audio.mkdir(parents=True, exist_ok=True)
    stop, on_screen = stop_on_signals(), wants_dashboard(as_json)
    source: Source
    if file:
        with about(file):
            source = Paced(AudioFile(file, channel)) if on_screen else AudioFile(file, channel)
    else:
        source = Microphone(device, channel or 1)
    drill = Drill(source, words, history, keep_audio, model)
    if on_screen:
        from liveclf.ui.practice import Practice

        return run_screen(lambda ended: Practice(drill, stop, ended), drill.session, stop)
    console = Console(as_json, stop)

    def show(feedback: Feedback) -> None:
        advice = f" Tip: {feedback.tip}" if feedback.tip else ""
        console.print(
            to_line(feedback)
            if as_json
            else printable(f"{feedback.word}: {feedback.message}{advice}")
        )
        tell(f"Say: {drill.order.prompt.word}")

    drill.on_feedback.append(show)
    drill.session.on_event.append(
        lambda event: console.show(event) if isinstance(event, Alert) else None
    )
    tell(f"Say: {drill.order.prompt.word}")
    drill.session.run(stop)
