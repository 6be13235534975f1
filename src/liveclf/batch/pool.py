"""Run jobs in this process or in several."""

import functools
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from liveclf.batch.jobs import Job
from liveclf.batch.replayer import Options, Outcome, Replayer
from liveclf.errors import LiveclfError
from liveclf.events import Event
from liveclf.session import STOP_SIGNALS

_GRACE_SECONDS = 5
_SIGNAL_SECONDS = 1  # by which a signal may reach a worker before it reaches the parent
_LARGEST_CHUNK = 16  # jobs handed to a worker at once
_CHUNKS_A_PROCESS = 100  # enough that the workers finish together
_WINDOWS_LIMIT = 61  # processes in a pool
_worker: tuple[Replayer, Any]


def _leave_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _leave_soon(*_: object) -> None:
    """SIGTERM is also how the pool ends its workers after one has died, and it waits for them."""
    timer = threading.Timer(_GRACE_SECONDS, os._exit, [1])
    timer.daemon = True
    timer.start()


def _start_worker(options: Options, stop: Any) -> None:
    global _worker
    # A signal to the whole group reaches the parent too, which passes it on through `stop`.
    for number in STOP_SIGNALS:
        signal.signal(number, _leave_soon if number == signal.SIGTERM else signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    _worker = Replayer(options), stop


def _work(job: Job) -> Outcome:
    replayer, stop = _worker
    events: list[Event] = []
    outcome = replayer.run(job, stop, events.append)
    outcome.events = events
    return outcome


def run_jobs(
    jobs: list[Job],
    replayer: Replayer,
    processes: int,
    stop: threading.Event,
    show: Callable[[Job, Event], None],
) -> Iterator[Outcome]:
    """Outcomes and events come in the jobs' order, however many processes there are."""
    if (processes := min(processes, len(jobs))) <= 1:
        for job in jobs:
            yield replayer.run(job, stop, functools.partial(show, job))
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    if sys.platform == "win32":
        processes = min(processes, _WINDOWS_LIMIT)
    # Forking spares each worker the imports. It is safe only on Linux, and while no thread runs but
    # a claim's, whose library provides for it.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    shared_stop = context.Event()

    def pass_on_stop() -> None:
        stop.wait()
        shared_stop.set()

    with ProcessPoolExecutor(
        processes, context, _start_worker, (replayer.options, shared_stop)
    ) as pool:
        done = 0
        try:
            chunk = min(_LARGEST_CHUNK, 1 + len(jobs) // (_CHUNKS_A_PROCESS * processes))
            outcomes = pool.map(_work, jobs, chunksize=chunk)
            threading.Thread(target=pass_on_stop, daemon=True).start()
            for outcome in outcomes:
                for event in outcome.events:
                    show(outcome.job, event)
                done += 1
                yield outcome
        except BrokenExecutor:
            if stop.wait(_SIGNAL_SECONDS):  # the signal caught a worker that was still starting
                yield from (Outcome(job, "stopped") for job in jobs[done:])
                return
            raise LiveclfError(
                "A worker process was killed. Run again, with fewer --jobs if memory ran out."
            ) from None
        finally:
            shared_stop.set()
