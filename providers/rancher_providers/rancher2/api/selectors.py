"""Kubernetes' label selectors."""

from typing import Annotated, Literal, Required, TypedDict

from pulumi import Input

from ...schema.formats import SCALAR, ListOf
from ...sdk.fields import ChoiceInput, MaybeList, MaybeMap
from .formats import SELECTED_LABELS


class LabelExpression(TypedDict, total=False):
    """A condition on one label."""

    key: Required[Input[str]]
    """The label's key."""
    operator: Required[ChoiceInput[Literal["In", "NotIn", "Exists", "DoesNotExist"]]]
    """How it is tested."""
    values: Annotated[MaybeList[str], ListOf(SCALAR)]
    """For `In` and `NotIn`."""


class LabelSelector(TypedDict, total=False):
    """Selects what meets all of its conditions. An empty one selects everything."""

    match_labels: Annotated[MaybeMap[str], SELECTED_LABELS]
    """Labels that must have these values."""
    match_expressions: MaybeList[LabelExpression]
    """Other conditions."""
