"""The flags that say how to read a table, which every verb that takes one shares."""

from absl import flags

ENCODING = flags.DEFINE_string("encoding", None, "The input's, if not UTF-8, -16 or Windows-1252.")
HEADER = flags.DEFINE_bool("header", None, "Whether a table with numbered columns has a header.")
