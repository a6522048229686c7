import pytest
import yaml

from paracore.errors import InputError

# The lines that open with + are the ones to be added.
MARKED = """\
version: "3.1"  # Keep me.
nlu:
- intent: drink
  examples: |
    - a [green](kind:sencha) tea
    - tea for [two]{"entity": "n", "value": "}"}
+    - one [green](kind:sencha) tea
+    - for [two]{"entity": "n", "value": "}"}: tea

# Travel.
- synonym: coach
  examples: |
    - a bus
- intent: ride
  examples:
  - text: |
      bus to [Oslo][{"entity": "city"}, {"entity": "stop"}]
    metadata:
      mood: calm
  - text: my bus  # Short.
+  - text: |
+      an [Oslo][{"entity": "city"}, {"entity": "stop"}] bus
+    metadata:
+      mood: calm
+  - text: 'bus: mine'
  # The end.
- examples: |
      - hello
+      - hi
  intent: greet
responses:
  utter_hi: [{text: hello}]"""
OFFERED = {
    "a green tea": ["one green tea", "a greenish tea"],
    "tea for two": ["for two: tea", "a bus for two"],
    "bus to Oslo": ["an Oslo bus"],
    "my bus": ["bus: mine"],
    "a bus": ["never asked"],
    "hello": ["hi", "hi\nthere", "[hi](there) you"],
}


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_examples_are_spliced_in_and_all_else_stays(augment, models, newline, encoding):
    lines = MARKED.split("\n")
    text = newline.join(line for line in lines if not line.startswith("+"))
    written = augment("nlu.yml", text, OFFERED, encoding)
    assert written == newline.join(line.removeprefix("+") for line in lines)
    assert [one.protect for one in models.asked] == [["green"], ["two"], ["Oslo"], None, None]


def test_the_last_line_may_lack_its_ending(augment):
    written = augment("nlu.yml", "nlu:\n  - intent: a\n    examples: |\n      - hello", OFFERED)
    assert yaml.safe_load(written)["nlu"][0]["examples"] == "- hello\n- hi"


def test_examples_with_no_room_are_kept_and_reported(augment, caplog):
    text = (
        "nlu:\n- intent: a\n  examples: &own |\n    - yes\n- intent: b\n  examples: *own\n"
        "- intent: c\n  examples: [{text: hello}]\n"
    )
    assert augment("nlu.yml", text, OFFERED) == text
    assert "line 8: write this intent's examples" in caplog.text


def test_what_is_not_read_as_an_example_is_reported(augment, caplog):
    text = (
        "nlu:\n- intent: a\n  example: |\n    - my bus\n"
        "- intent: b\n  examples: |\n    # greetings\n    good day\n    - hello\n"
    )
    assert augment("nlu.yml", text, OFFERED) == text + "    - hi\n"
    assert caplog.messages[:2] == [
        "line 2: this intent has no `examples`",
        "line 8: each example must be one line that opens with a dash",
    ]


@pytest.mark.parametrize(
    ("text", "message"), [("nlu: [", "not valid YAML.*line 1"), ("intents: [a]", "no `intent`")]
)
def test_other_yaml_is_refused(augment, text, message):
    with pytest.raises(InputError, match=message):
        augment("nlu.yml", text, {})
