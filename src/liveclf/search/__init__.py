"""Find words and their phones in phone probabilities."""
