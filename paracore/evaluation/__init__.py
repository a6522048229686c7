"""The scoring of systems against a test set, and the code that both papers' experiments share."""
