"""Parameters for property tests."""

from hypothesis import strategies as st

from tracking_util.settings import settings_of


def extremes(kind):
    """Each of a dataclass's settings is at its default, or at an end of its range."""
    values = {name: (item.default, *item.limits) for name, item in settings_of(kind)}
    return st.fixed_dictionaries({name: st.sampled_from(some) for name, some in values.items()})
