"""Flax networks. Axis letters: B batch, K beam, S source, T target, D width, V vocabulary."""
