"""What a list of edits makes of the predicted words, utterances, blocks and exclusions."""
