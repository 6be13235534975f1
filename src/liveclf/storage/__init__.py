"""Tables, checked JSON and whole-file writes."""
