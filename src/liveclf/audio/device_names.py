"""Which inputs a typed name means."""

import re
import unicodedata

# In another USB port, Windows' "Microphone (Yeti)" becomes "Microphone (2- Yeti)", and ALSA's
# "Yeti (hw:1,0)" becomes "Yeti (hw:2,0)".
_PORT = re.compile(r"(?:^|(?<=\())\d+- | \(hw:\d+,\d+\)")


def without_port(name: str) -> str:
    return _PORT.sub("", name)


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def matching(wanted: str, names: list[str]) -> list[str]:
    """The name itself, or else all that hold it. The port matters only if that port is in use."""
    wanted = _folded(wanted)
    anywhere = without_port(wanted)
    exact = [name for name in names if _folded(name) == wanted]
    holding = [name for name in names if wanted in _folded(name)]
    if exact or (holding and anywhere != wanted):
        return exact or holding
    return [name for name in names if name in holding or anywhere in without_port(_folded(name))]
