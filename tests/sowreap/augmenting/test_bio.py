import pytest

from paracore.errors import InputError
from sowreap.augmenting.tokenising import Tokenising


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        ("i d go", "well i don t want take away"),
        ("No , it 's a b-side .", "Well , I do n't want take-away ."),
        ("No , I won 't - ever", "Well , I don 't want take - away"),
        ("it ' s fine .", "well i don ' t want take away ."),
        ("No, it's a b-side.", "Well, I don't want take-away."),
        ("whats on", "well i dont want take away"),
        ("no sign of any", None),
    ],
)
def test_new_text_is_split_as_the_data_set_is(sample, expected):
    tokens = sample.split()
    found = Tokenising([(tokens, ["O"] * len(tokens))]).split("Well, I don't want take-away.", [])
    assert found == (expected and expected.split())


def test_the_originals_tokens_stay_whole_and_a_new_symbol_is_not_left_out():
    original = ["u.s.", "tea", "&", "cake"]
    tokenising = Tokenising([(original, ["O"] * 4)])
    assert tokenising.split("cake & tea, u.s., now", original) == [
        "cake",
        "&",
        "tea",
        "u.s.",
        "now",
    ]
    assert tokenising.split("tea + cake", original) is None


def test_only_a_parted_contraction_gets_its_apostrophe_back():
    tokenising = Tokenising([(["i", "m", "in"], ["O"] * 3)])
    pairs = ["can t", "we ll", "a t", "p m", "vitamin d", "u s"]
    assert [pair for pair in pairs if tokenising.gap_between(*pair.split()) == "'"] == pairs[:2]


def test_conll_without_comments_gains_only_sentences(augment):
    text = "-DOCSTART- -X- O\n\nSee VB O\nNew NNP B-LOC\nYork NNP I-LOC\n# SYM O\n. . O\n"
    written = augment("d.conll", text, {"See New York # .": ["New York: see #."]})
    assert written == text + "\nNew _ B-LOC\nYork _ I-LOC\nsee _ O\n# _ O\n. _ O\n\n"


def test_conll_with_comments_names_origins_and_checks_labels(augment):
    text = "# id = 7\n# intent = drink\nmint\tS-kind\ntea\tO\n\n# intent = ride\nbus\tO\n"
    written = augment("d.conll", text, {"mint tea": ["mint bus", "tea with mint"]})
    assert written.split("\n\n") == [
        "# id = 7\n# intent = drink\n# origin = 1\nmint\tS-kind\ntea\tO",
        "# intent = ride\n# origin = 2\nbus\tO",
        "# intent = drink\n# origin = 1\n# quality = 0.75\ntea\tO\nwith\tO\nmint\tS-kind",
        "",
    ]
    assert augment("again.conll", written, {"tea with mint": ["no"]}) == written


def test_slots_that_would_merge_are_dropped(augment):
    text = "Ann I-PER\nand O\nBo I-PER\n\n"
    assert augment("d.conll", text, {"Ann and Bo": ["both Ann Bo"]}) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [("1 hi O\n2 you O\n", "numbers its tokens"), ("hi UH\n", "no line that ends in a tag")],
)
def test_other_columns_are_refused(augment, text, message):
    with pytest.raises(InputError, match=message):
        augment("d.conll", text, {})


@pytest.mark.parametrize("odd", ["New York B-city", "# Plan B"])
def test_a_sentence_with_a_line_of_another_width_is_kept_and_reported(augment, caplog, odd):
    text = f"a O\nbus O\n\n{odd}\ntea O\n\n"
    offered = {"a bus": ["one bus"], "New tea": ["tea New"], "# tea": ["tea #"]}
    assert augment("d.conll", text, offered) == text + "one O\nbus O\n\n"
    assert f"line 4: '{odd}' does not have 2 columns" in caplog.text


@pytest.fixture
def folder(tmp_path, models):
    contents = {
        "seq.in": "i d like  earl grey tea \nbo s bus\nodd one\n\n",
        "seq.out": "O O O B-kind I-kind O \nB-who O O\nO\n",
        "label": "drink\nride\nride",
    }
    (tmp_path / "in").mkdir()
    for name, text in contents.items():
        (tmp_path / "in" / name).write_text(text)
    models.paraphrases = {
        "i'd like earl grey tea": ["Tea, earl grey, is what I'd like."],
        "bo's bus": ["it's bo's bus"],
    }
    return tmp_path / "in"


def lines_of(folder):
    return {path.name: path.read_text().splitlines() for path in folder.iterdir()}


def test_a_folder_gives_a_folder(folder, run, tmp_path, caplog):
    run("in", "out")
    assert lines_of(tmp_path / "out") == {
        "seq.in": [
            *lines_of(folder)["seq.in"][:3],
            "tea earl grey is what i d like",
            "it s bo s bus",
        ],
        "seq.out": [*lines_of(folder)["seq.out"], "O B-kind I-kind O O O O O", "O O B-who O O"],
        "label": ["drink", "ride", "ride", "drink", "ride"],
        "origin": ["1", "2", "3", "1", "2"],
        "quality": ["", "", "", "0.75", "0.75"],
    }
    assert "line 3: it has 2 tokens, but 1 tags" in caplog.text
    run("out", "again")
    assert lines_of(tmp_path / "again") == lines_of(tmp_path / "out")


def test_only_our_own_files_are_replaced(folder, run, tmp_path):
    run("in", "out")
    (tmp_path / "out" / "notes").write_text("mine")
    run("in", "out")
    assert lines_of(tmp_path / "out")["notes"] == ["mine"]
    before = lines_of(folder)
    with pytest.raises(InputError, match="augment did not write it"):
        run("out", "in")
    with pytest.raises(InputError, match="overwrite the input"):
        run("in", "in")
    assert lines_of(folder) == before


def test_files_of_unequal_length_are_refused(folder, run):
    (folder / "label").write_text("drink\n")
    with pytest.raises(InputError, match="label has no line 2"):
        run("in", "out")
