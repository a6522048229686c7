"""Devices, batching, caches, atomic files, the model hub and stored weights."""
