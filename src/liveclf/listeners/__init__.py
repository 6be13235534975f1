"""Where events go as they happen: the terminal and LSL."""
