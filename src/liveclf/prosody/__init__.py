"""Measure how something was said, and tell its register."""
