"""Beam search and sampling, their constraints, and the wrapper that decodes any network."""
