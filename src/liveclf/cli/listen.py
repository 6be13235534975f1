"""`liveclf listen`."""

from pathlib import Path

from liveclf.audio.microphone import Microphone
from liveclf.audio.source import Source
from liveclf.cli.running import run_dashboard, run_printing, stop_on_signals, wants_dashboard
from liveclf.errors import UsageError
from liveclf.listeners.console import tell_alert
from liveclf.listeners.lsl import LslOutlet
from liveclf.pipeline import Pipeline
from liveclf.prosody import speakers
from liveclf.recording.manifest import Manifest, model_file_of, settings_of
from liveclf.recording.writer import AUDIO, Recording, new_folder
from liveclf.session import Session
from liveclf.storage.text import clock, tell


def live_session(
    source: Source,
    pipeline: Pipeline,
    speaker: str | None,
    out: Path | None,
    *,
    save: bool,
    audio: bool = True,
) -> Session:
    """For a source that cannot be read twice."""
    baseline, recording = speakers.load_baseline(speaker) if speaker else None, None
    pipeline.reset(source.rate)  # refuses a rate before any file exists
    if save:
        manifest = Manifest(
            settings_of(pipeline),
            source.name,
            source.rate,
            source.channel,
            speaker,
            AUDIO if audio else None,
            model_file=model_file_of(pipeline.model),
        )
        recording = Recording(new_folder(out), manifest)
    session = Session(source, pipeline, recording, speaker)
    if baseline:
        session.use_baseline(baseline, 0.0)
    return session


def run_listen(
    pipeline: Pipeline,
    device: str | None,
    channel: int,
    out: Path | None,
    speaker: str | None,
    *,
    check: bool,
    audio: bool,
    lsl: bool,
    as_json: bool,
) -> None:
    if check and out:
        raise UsageError("--check saves nothing. Leave out --check or --out.")
    stop = stop_on_signals()
    microphone = Microphone(device, channel)
    outlet = LslOutlet(speaker or microphone.name, microphone.now) if lsl else None
    session = live_session(microphone, pipeline, speaker, out, save=not check, audio=audio)
    session.give_up = stop.again
    if outlet:
        session.on_event.append(outlet.show)
    if wants_dashboard(as_json):
        run_dashboard(session, stop)
        if session.unanalysed:  # the dashboard had closed by then
            tell_alert(None, session.unanalysed)
    else:
        saving = f"saving to {session.recording.folder}" if session.recording else "saving nothing"
        tell(
            f"Listening to {microphone.name} at {microphone.rate} Hz, channel {channel}; {saving}. "
            "Ctrl-C stops."
        )
        run_printing(session, as_json, stop)
    if session.recording:
        tell(
            f"Saved {clock(session.seconds)} to {session.recording.folder}. "
            f"Review it with: liveclf review {session.recording.folder}"
        )
