"""The one decoder: beam search and sampling over a model's step function."""
