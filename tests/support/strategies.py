"""Hypothesis strategies for what users declare."""

from hypothesis import strategies as st

keys = st.text("abcde", min_size=1, max_size=2)
texts = st.text(st.characters(codec="utf-8"), max_size=8)
scalars = st.none() | st.booleans() | st.integers() | texts | st.floats(allow_nan=False, allow_infinity=False)
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3), max_leaves=8
)
documents = st.dictionaries(keys, values, max_size=4)
labels = st.dictionaries(keys, st.text("xyz", max_size=2), max_size=4)
