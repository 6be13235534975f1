"""A large recogniser writes down each utterance, and the listed words are judged anew."""
