"""Where events go as they happen: the terminal, JSON lines and LSL."""
