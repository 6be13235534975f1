"""Where the models that come with liveclf are."""

import functools
from pathlib import Path


@functools.cache
def shipped() -> Path:
    """In a wheel the folder is inside the package; in a checkout it is at the top."""
    package = Path(__file__).parents[1]
    return package / "models" if (package / "models").is_dir() else package.parents[1] / "models"
