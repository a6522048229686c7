"""Templates: the top of a constituency tree, to any depth, without its words."""

import dataclasses
import re
from collections.abc import Iterator

from paracore.errors import InputError
from paracore.syntax.trees import Tree

MAX_DEPTH, MAX_LEAVES = 50, 120

MARKS = ("''", ",", "-LRB-", "-RRB-", ".", ":", "``", "HYPH", "NFP")
TAGS = (
    *MARKS,
    *re.findall(
        r"\S+",
        """# $ ADD AFX CC CD DT EX FW GW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR
        RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB XX""",
    ),
)
PHRASES = re.findall(
    r"\S+",
    """ADJP ADVP CONJP FRAG INTJ LST NAC NML NP NX PP PRN PRT QP RRC S SBAR SBARQ SINV SQ UCP VP
    WHADJP WHADVP WHNP WHPP X""",
)
LABELS = ("ROOT", *PHRASES, *TAGS)  # Stored models number their symbols by this order.


@dataclasses.dataclass(frozen=True)
class Template:
    """A tree of labels, in which a leaf stands for any subtree with its label."""

    label: str
    children: tuple["Template", ...] = ()

    @classmethod
    def of(cls, tree: Tree) -> "Template":
        return cls(tree.label, tuple(map(cls.of, tree.children)))

    def __str__(self) -> str:
        return f"({self.label}{''.join(map(str, self.children))})"

    @property
    def depth(self) -> int:
        """Counts the levels below this node. The paper's top-2 tree has a depth of two."""
        return max((child.depth + 1 for child in self.children), default=0)

    def top(self, depth: int) -> "Template":
        return Template(self.label, tuple(c.top(depth - 1) for c in self.children if depth))

    def nodes(self) -> Iterator["Template"]:
        yield self
        for child in self.children:
            yield from child.nodes()

    def leaves(self) -> list[str]:
        return [node.label for node in self.nodes() if not node.children]

    def parts(self) -> list[str]:
        """Returns the labels of the leaves, without punctuation."""
        return [label for label in self.leaves() if label not in MARKS]

    @property
    def is_full(self) -> bool:
        """Tells whether the template goes down to every word's tag."""
        return all(label in TAGS for label in self.leaves())

    def with_stop_of(self, sentence: "Template") -> "Template":
        """Adds or drops the final stop, since an output always ends as its source does."""
        if self.depth < 2:
            return self
        *others, clause = self.children
        parts, wanted = clause.children, "." in sentence.leaves()[-3:]
        if wanted and "." not in self.leaves() and sentence.leaves()[-1] == "." and parts:
            parts += (Template("."),)
        elif not wanted and len(parts) > 1 and parts[-1].label == ".":
            parts = parts[:-1]
        return Template(self.label, (*others, Template(clause.label, parts)))

    def misfit(self, whole: "Template") -> int:
        """Counts the nodes to relabel, add or remove for `whole` to fit, which is 0 if it does."""
        changed = int(self.label != whole.label)
        if not self.children:
            return changed
        costs = list(range(len(whole.children) + 1))
        for ours in self.children:
            size = sum(1 for _ in ours.nodes())
            above, costs = costs, [costs[0] + size]
            for index, theirs in enumerate(whole.children):
                kept = above[index] + ours.misfit(theirs)
                costs.append(min(kept, above[index + 1] + size, costs[index] + 1))
        return changed + costs[-1]


def _label(written: str) -> str:
    """Drops a function tag, as in NP-SBJ."""
    label = written if written in LABELS else re.split("[-=]", written)[0].upper()
    if label not in LABELS:
        raise InputError(
            f"the template has the unknown label {written!r}; use Penn Treebank labels, "
            "such as S, NP, VP, PP, SBAR and NN"
        )
    return label


def read_template(text: str) -> Template:
    """Reads a bracketed tree, with or without ROOT. Words under its tags are ignored."""
    stack: list[tuple[str, list[Template]]] = [("", [])]
    for match in re.finditer(r"\(\s*([^\s()]*)|[^\s()]+|\)", text):
        if match[1] is not None:
            outermost = len(stack) == 1 and match[1] in ("", "TOP")
            stack.append(("ROOT" if outermost else _label(match[1]), []))
            if len(stack[1:]) > MAX_DEPTH:
                raise InputError(f"the template is more than {MAX_DEPTH} levels deep")
        elif match[0] == ")" and len(stack) > 1:
            label, children = stack.pop()
            if children and label in TAGS:
                raise InputError(f"in the template, the word tag {label} has children")
            stack[-1][1].append(Template(label, tuple(children)))
        elif stack[-1][0] not in TAGS:
            raise InputError(
                f"unexpected {match[0]!r} at character {match.start() + 1} of the template, "
                "which should look like (S(NP)(VP)(.))"
            )
    if len(stack) > 1:
        raise InputError(f"the template's bracket ({stack[-1][0]} is never closed")
    if len(stack[0][1]) != 1:
        raise InputError(f"the template must be one tree, not {len(stack[0][1])}")
    [top] = stack[0][1]
    if len(top.leaves()) > MAX_LEAVES:
        raise InputError(f"the template has {len(top.leaves())} leaves; the limit is {MAX_LEAVES}")
    whole = top if top.label == "ROOT" else Template("ROOT", (top,))
    if len(whole.children) != 1 or sum(node.label == "ROOT" for node in whole.nodes()) > 1:
        raise InputError("in the template, ROOT must be outermost and have one child")
    return whole
