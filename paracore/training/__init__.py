"""The training loop that all models share, with its settings, steps and reports."""
