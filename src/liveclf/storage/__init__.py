"""Tables, checked JSON, events as JSON Lines, and whole-file writes."""
