"""Whether a paraphrase will do: exact rules, and the learned judge."""
