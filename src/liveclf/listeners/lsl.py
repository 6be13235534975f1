"""Publish events as Lab Streaming Layer markers. Nothing else in liveclf touches the network."""

from collections.abc import Callable

from liveclf.errors import UsageError
from liveclf.events import Event, NearMiss
from liveclf.storage.jsonl import to_line


class LslOutlet:
    def __init__(self, source_id: str, now: Callable[[], float]) -> None:
        """`now` gives the moment at the microphone, in seconds of audio."""
        try:
            import pylsl
        except ImportError, RuntimeError:
            raise UsageError(
                "--lsl needs pylsl. Install liveclf with its lsl extra, or: pip install pylsl"
            ) from None
        info = pylsl.StreamInfo(
            "liveclf", "Markers", 1, pylsl.IRREGULAR_RATE, "string", f"liveclf {source_id}"
        )
        self._outlet = pylsl.StreamOutlet(info)
        self._lsl_clock = pylsl.local_clock
        self._now = now

    def show(self, event: Event) -> None:
        """Stamped with the event's onset, not with the moment it was recognised."""
        if not isinstance(event, NearMiss):
            self._outlet.push_sample(
                [to_line(event)], self._lsl_clock() - (self._now() - event.start)
            )
