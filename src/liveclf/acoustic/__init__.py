"""Samples to phone probabilities: the VAD, the front end and the models."""
