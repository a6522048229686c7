"""What the model packages share: text, syntax, networks, decoding, training and metrics."""
