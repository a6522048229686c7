"""Tokens, writing styles, vocabularies and text files."""
