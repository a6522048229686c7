"""Adds paraphrases to a data set, in the data set's own format."""
