"""`liveclf replay` and `liveclf demo`."""

import contextlib
import re
import sys
import threading
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from liveclf.audio.files import AudioFile
from liveclf.audio.paced import SPEEDS, Paced
from liveclf.batch.jobs import Job, find_jobs
from liveclf.batch.pool import run_jobs
from liveclf.batch.replayer import Options, Outcome, Replayer, show_corrections
from liveclf.cli.running import run_dashboard, run_printing, stop_on_signals, wants_dashboard
from liveclf.cli.words import load_setup
from liveclf.errors import UsageError, about
from liveclf.events import Event
from liveclf.listeners.console import Console
from liveclf.pipeline import NOT_FOR_ONE_WORD
from liveclf.prosody import speakers
from liveclf.recording.writer import claim
from liveclf.storage.text import clock, tell

DEMO = Path(__file__).parents[1] / "demo"


def run_demo(as_json: bool) -> None:
    tell("The demo is synthetic speech, made with Kokoro-82M.")
    options = Options(*load_setup(str(DEMO / "words.txt"), None, None, None), False, 0.5, None)
    run_replay([DEMO / "synthetic-speech.flac"], options, None, 1, "1/1", 0, None, as_json)


def with_recogniser(
    options: Options, paths: list[Path], folder: Path | None, processes: int
) -> Options:
    """A slip in the command is named before gigabytes are downloaded."""
    from liveclf.transcription.parakeet import Parakeet

    if options.one_word:
        raise UsageError(NOT_FOR_ONE_WORD)
    for path in paths:
        if path != Path("-"):
            path.stat()
    return replace(options, recogniser=Parakeet(folder, processes))


def run_replay(
    paths: list[Path],
    options: Options,
    out: Path | None,
    processes: int,
    shard: str,
    rate: int,
    speaker: str | None,
    as_json: bool,
) -> int:
    """Returns the exit status."""
    share = re.fullmatch(r"(\d+)/(\d+)", shard)
    if not share or not 1 <= int(share[1]) <= int(share[2]):
        raise UsageError(
            f"--shard {shard} is not K/N with K from 1 to N. For example: --shard 2/8."
        )
    if speaker and not speakers.load_baseline(speaker):
        tell(f"warning: {speaker} has no baseline yet, so register is judged without one.")
    stop, replayer = stop_on_signals(), Replayer(options)
    if Path("-") in paths:
        if len(paths) > 1 or sys.stdin.isatty():
            raise UsageError(
                "- reads audio piped to standard input, and stands alone. Pipe raw PCM in, "
                "or name files."
            )
        from liveclf.audio.pipe import Pipe
        from liveclf.cli.listen import live_session

        session = live_session(Pipe(rate), replayer.pipeline, speaker, out, save=out is not None)
        run_printing(session, as_json, stop, "-")
        return 0
    jobs = find_jobs(paths, speaker, out)
    alone = [job.path for job in jobs] == paths[:1]
    if alone and wants_dashboard(as_json) and not (options.one_word or options.recogniser):
        return _watch(jobs[0], replayer, stop)
    mine = jobs[int(share[1]) - 1 :: int(share[2])]
    with contextlib.ExitStack() as held:
        if out and not alone:  # each file's folder has its own claim, for shards that overlap
            out.mkdir(parents=True, exist_ok=True)
            part = f"-{int(share[1])}-of-{int(share[2])}" if int(share[2]) > 1 else ""
            held.enter_context(claim(out, part))
        return _replay_all(jobs, mine, alone, replayer, out, processes, stop, as_json)


def _replay_all(
    jobs: list[Job],
    mine: list[Job],
    alone: bool,
    replayer: Replayer,
    out: Path | None,
    processes: int,
    stop: threading.Event,
    as_json: bool,
) -> int:
    """`mine` is this shard's part of the jobs. `alone` says that one file was named."""
    console = Console(as_json, stop, not alone) if as_json or alone or not out else None
    outcomes = run_jobs(
        mine,
        replayer,
        processes,
        stop,
        lambda job, event: console.show(event, str(job.path)) if console else None,
    )
    progress = _Progress(mine) if not alone and not (console and sys.stdout.isatty()) else None
    states = Counter[str]()
    if out and not alone:
        from liveclf.batch.summary import keep_error, write_summary
    try:
        for outcome in outcomes:
            states[outcome.state] += 1
            if outcome.error:
                tell(f"error: {outcome.error}")
            if out and not alone:
                keep_error(outcome)
            if progress and outcome.state != "stopped":
                progress.advance(outcome)
    finally:
        if out and not alone:
            write_summary(out, jobs, replayer)
    if not alone:
        tell(f"{len(mine)} files: {', '.join(f'{n} {state}' for state, n in states.items())}.")
    undone = states["failed"] + states["busy"]
    if console and not undone:
        console.finish()
    if out and undone < len(mine):
        _say_where(out, finished=not states["stopped"])
    return int(bool(undone or states["stopped"]))


def _say_where(out: Path, finished: bool) -> None:
    tell(
        f"Results are in {out}."
        if finished
        else f"Stopped early. To finish {out}, run the same command again."
    )


def _watch(job: Job, replayer: Replayer, stop: threading.Event) -> int:
    """The dashboard; what it showed is printed afterwards, to stay on the screen."""
    events: list[Event] = []
    with about(job.path):
        paced = Paced(AudioFile(job.path, replayer.options.channel))
        if job.folder:  # it is the results that are wanted
            paced.speed = SPEEDS[-1]
        is_done = job.folder is not None and replayer.is_done(job, job.folder)
        session = replayer.session(replace(job, folder=None) if is_done else job, paced)
        session.on_event.append(events.append)
        run_dashboard(session, stop)
        show_corrections(session)
    console = Console(False, stop)
    for event in events:
        console.show(event)
    if job.folder:
        _say_where(job.folder, is_done := replayer.is_done(job, job.folder))
    return int(job.folder is not None and not is_done)


class _Progress:
    """Time left is judged by bytes. A log gets a line now and then; a terminal, one line."""

    def __init__(self, jobs: list[Job]) -> None:
        self._sizes = {job: job.path.stat().st_size if job.path.is_file() else 0 for job in jobs}
        self._bytes_left, self._bytes_done, self._count = sum(self._sizes.values()), 0, 0
        self._began = self._shown = time.monotonic()
        self._interval = 0.2 if sys.stderr.isatty() else 10
        self._end = "\r" if sys.stderr.isatty() else "\n"

    def advance(self, outcome: Outcome) -> None:
        self._count += 1
        self._bytes_left -= self._sizes[outcome.job]
        self._bytes_done += self._sizes[outcome.job] * (outcome.state == "done")
        if (now := time.monotonic()) - self._shown > self._interval and self._bytes_done:
            self._shown, left = now, (now - self._began) * self._bytes_left / self._bytes_done
            tell(f"{self._count}/{len(self._sizes)}, {clock(left)} left ", self._end)
