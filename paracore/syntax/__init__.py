"""Trees, and the parsers that produce them."""
