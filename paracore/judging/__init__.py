"""The exact rules and the learned judge that decide whether a candidate is acceptable."""
