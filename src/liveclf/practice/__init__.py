"""The pronunciation drill, without its screen."""

DEFAULT_LEARNER = "me"
