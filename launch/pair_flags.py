"""The flags that say how to read a file of pairs."""

from absl import flags

from input_pipeline import pairs
from sowreap_cli import input_flags

flags.adopt_module_key_flags(input_flags)
_FORMAT = flags.DEFINE_enum("input_format", "auto", pairs.FORMATS, "The form of a pair file.")
_COLUMNS = flags.DEFINE_list("columns", None, "SOURCE,TARGET[,GROUP[,LABEL]], by name or number.")


def reading(label: str | None = None) -> pairs.Reading:
    encoding, has_header = input_flags.ENCODING.value, input_flags.HEADER.value
    return pairs.Reading(_FORMAT.value, label, encoding, _COLUMNS.value, has_header)
