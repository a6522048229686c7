import types

from paracore.syntax.parser import Parse
from paracore.syntax.trees import read_tree
from sowreap.web.phrases import phrases

TREE = """(ROOT (S (NP (PRP We)) (VP (VBD did) (RB n't) (VP (VB go) (PRT (RP out)) (, ,)
    (SBAR (IN because) (S (NP (PRP it)) (VP (VBD froze)))))) (. .)))"""


def test_verbs_stay_together_and_a_dependent_clause_is_one_phrase():
    tree, _ = read_tree(TREE)
    parser = types.SimpleNamespace(parse=lambda given: [Parse(tuple(given[0]), tree, ())])
    found = phrases("We didn't go out, because it froze.", parser)
    assert [own["text"] for own in found] == ["We", "didn't go out,", "because it froze", "."]
    assert [token for own in found for token in own["tokens"]] == list(range(10))
