"""Measures of parses and paraphrases."""
