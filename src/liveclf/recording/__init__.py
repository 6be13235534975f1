"""A recording's folder: what is written, and a person's corrections to it."""
