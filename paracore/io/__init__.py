"""Readers of texts, writers of results, and bulk jobs that resume."""
