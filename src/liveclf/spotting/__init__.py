"""Decide which listed words were said, and how sure that is."""
