"""What a kernel is given: its range and its arguments, for one launch or for many alike."""

from collections.abc import Sequence

from webcl._language.proof.intervals import Interval, between
from webcl._language.proof.terms import Term, Terms

# A box has an interval for each number that describes a launch: three offsets, three global sizes, three
# local sizes (0 when the driver chooses), the number of dimensions, and then the arguments' numbers.
Box = Sequence[Interval]
FIRST_ARGUMENT = 10

WORK_ITEM_FUNCTIONS = frozenset(
    {
        "get_global_id",
        "get_global_offset",
        "get_global_size",
        "get_group_id",
        "get_local_id",
        "get_local_size",
        "get_num_groups",
        "get_work_dim",
    }
)
# Some drivers compute these functions in 32 bits, so nothing is assumed of a range that needs more.
_LARGEST_RANGE = 1 << 31


def work_items(box: Box, terms: Terms) -> dict[tuple[str, int], Term]:
    """The result of each work-item function, by name and dimension."""
    results = {("get_work_dim", 0): terms.leaf(box[9])}
    for axis in range(3):
        offset, size, group = box[axis], box[3 + axis], box[6 + axis]
        if offset.high + size.high > _LARGEST_RANGE or size.low < 1:
            if group.low >= 1:
                results["get_local_id", axis] = terms.leaf(between(0, group.high - 1))
                results["get_local_size", axis] = terms.leaf(group)
            continue
        if group.low < 1:
            group = between(1, max(size.high, group.high))
        groups = between(size.low // group.high, -(-size.high // group.low))
        ranges = {
            "get_global_id": between(offset.low, offset.high + size.high - 1),
            "get_global_offset": offset,
            "get_global_size": size,
            "get_group_id": between(0, groups.high - 1),
            "get_local_id": between(0, group.high - 1),
            "get_local_size": group,
            "get_num_groups": groups,
        }
        results.update(((name, axis), terms.leaf(bounds)) for name, bounds in ranges.items())
    return results
