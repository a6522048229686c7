"""The path from a request to its result, which `run.py` drives.

In order, its steps are `requests`, `split`, `propose`, `decode`, `judge`, `choose` and `join`.
"""
