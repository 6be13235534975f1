"""Judge how a word was pronounced."""
