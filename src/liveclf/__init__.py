"""Which target word was said, to an infant or an adult, and how likely it was mispronounced."""

import importlib
from typing import TYPE_CHECKING

from liveclf.errors import LiveclfError

if TYPE_CHECKING:
    from liveclf.events import Phone, Utterance, Word
    from liveclf.pipeline import Pipeline

__version__ = "0.3.0"
__all__ = ["LiveclfError", "Phone", "Pipeline", "Utterance", "Word"]


def __getattr__(name: str) -> object:
    """Import on first use, so that `liveclf --help` does not wait for numpy."""
    if name not in __all__:
        raise AttributeError(f"module 'liveclf' has no attribute {name!r}")
    return getattr(
        importlib.import_module("liveclf.pipeline" if name == "Pipeline" else "liveclf.events"),
        name,
    )
