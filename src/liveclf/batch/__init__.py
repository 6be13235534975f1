"""Replay many files: find them, spread them over processes, and resume where a run stopped."""
