"""Reads the tables of docs/reference-terraform.md, and follows their names into our own package."""

import inspect
import re
from dataclasses import dataclass, field
from fnmatch import fnmatch

import rancher_components
from rancher_providers.schema.documents import Document
from rancher_providers.schema.formats import ListOf, MapOf, Record, camel_case

VERDICTS = ("Ignored", "Not needed", "RKE1")
_NAME = re.compile(r"`([^`]+)`(?:\*\*)?(?: \((\d+\.\d+)\))?")


@dataclass(frozen=True)
class Rule:
    theirs: str
    """The whole dotted path."""
    ours: str
    """A dotted path, which may start with a class, or else a verdict."""
    since: str = ""
    row: tuple[int, str] = (0, "")
    """The line, and the name as it is written there. A dotted name gives a rule for each block above it."""

    def covers(self, path):
        return f"{path}.".startswith(f"{self.theirs}.")


@dataclass
class Group:
    """A row of resources, with the rows of arguments under it."""

    names: dict[str, str]
    """With the provider's version that brought each, if it is newer than the binary."""
    ours: str
    rules: list[Rule] = field(default_factory=list)

    def covers(self, name):
        return any(fnmatch(name, pattern) for pattern in self.names)


def groups_in(section):
    groups, blocks = [], []
    rows = [line.split("|")[1:4] for line in section.splitlines() if re.match(r"\| [`*]", line)]
    for number, (theirs, ours, note) in enumerate(rows):
        names, ours = _NAME.findall(theirs), ours.strip()
        targets = re.findall(r"`([^`]+)`", ours) or [ours]
        assert "`" in ours or ours in (*VERDICTS, "The same", ""), f"{theirs}: {ours!r} names nothing"
        assert note.strip() or ours not in ("Ignored", "Not needed"), f"{theirs}: say why"
        if theirs.startswith(" **"):
            groups.append(Group(dict(names), targets[0]))
            continue
        assert ours, f"{theirs}: its cell is empty"
        rules = [Rule(name, _target(name, to), since, (number, name)) for (name, since), to in _paired(names, targets)]
        if names[0][0].startswith("."):
            rules = [_inside(block, rule) for block in blocks for rule in rules]
        else:
            blocks = rules
        groups[-1].rules += rules
    return groups


def _paired(names, targets):
    """In order, or one with many."""
    if 1 in (len(names), len(targets)):
        return [(name, target) for name in names for target in targets]
    return zip(names, targets, strict=True)


def _target(name, target):
    if target.endswith(".*"):
        leaf = name.rpartition(".")[2]
        return target[:-1] + (camel_case(leaf) if target.endswith(("spec.*", "config.*")) else leaf)
    return name if target == "The same" else target


def _inside(block, rule):
    ours = rule.ours if rule.ours in VERDICTS else (block.ours + rule.ours).removesuffix(".")
    return Rule(block.theirs + rule.theirs, ours, rule.since, rule.row)


def target_of(path, rules):
    """By the longest rule that covers it. What lies below that keeps its name."""
    covering = [rule for rule in rules if rule.covers(path)]
    if not covering:
        return None
    rule = max(reversed(covering), key=lambda each: len(each.theirs))
    return rule.ours if rule.ours in VERDICTS else rule.ours + path.removeprefix(rule.theirs)


def exists(class_name, target):
    """Whether the class has that argument or output. A target may name another class."""
    if target in VERDICTS:
        return True
    if call := re.fullmatch(r'(\w+)\((\w+)="(.*)"\)', target):
        return getattr(rancher_components, call[1]).arguments[call[2]].format.parse(call[3]) == call[3]
    steps = target.split(".")
    if steps[0][0].isupper():
        class_name = steps.pop(0)
    ours = getattr(rancher_components, class_name)
    if not steps or steps == ["id"]:
        return True
    if steps[0] in getattr(ours, "fields", {}):
        return _has_member(ours.fields[steps[0]].format, steps[1:])
    others = {*dir(ours), *inspect.get_annotations(ours), *inspect.signature(ours.__init__).parameters}
    return steps[0] in others


def _has_member(format_, steps):
    while isinstance(format_, ListOf):
        format_ = format_.item
    if not steps or isinstance(format_, Document):  # Rancher alone knows the keys of a document.
        return True
    if isinstance(format_, Record):
        return steps[0] in format_.members and _has_member(format_.members[steps[0]], steps[1:])
    if not isinstance(format_, MapOf):
        return False
    if isinstance(format_.member(""), Record):  # Terraform's list of blocks is a mapping here.
        return _has_member(format_.member(""), steps)
    return len(steps) == 1
