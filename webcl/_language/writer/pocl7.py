"""Text that steers PoCL 7's kernel compiler round its own faults. It changes no kernel's meaning."""

# PoCL leaves a symbol undefined, and the launch does nothing, if the dimension of a work-item function is
# not a constant, or stops being one because the optimizer has merged the calls in two branches.
_WORK_ITEM_FUNCTION = """size_t __attribute__((overloadable, const, nomerge)) {name}(uint);
static inline __attribute__((always_inline)) size_t wcl_{name}(uint dimension) {{
  size_t x = {name}(0), y = {name}(1), z = {name}(2);
  return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : {beyond};
}}
#define {name} wcl_{name}"""

_BEYOND_THE_LAST_DIMENSION = {
    "get_global_id": 0,
    "get_local_id": 0,
    "get_group_id": 0,
    "get_global_offset": 0,
    "get_global_size": 1,
    "get_local_size": 1,
    "get_num_groups": 1,
}

WORK_ITEM_FUNCTIONS = "\n".join(
    _WORK_ITEM_FUNCTION.format(name=name, beyond=beyond)
    for name, beyond in _BEYOND_THE_LAST_DIMENSION.items()
)

# In a kernel with a barrier, PoCL's usual method adds barriers to loops, and aborts on many that are in a
# branch. It declines a kernel with a barrier in a loop that lacks a single exit, and its other method (CBS)
# takes over. That one needs the kernel to have a way out. No launch meets either condition.
OTHER_BARRIER_METHOD = [
    "if (get_work_dim() == 0) return;",
    "if (get_work_dim() > 3) for (;;) barrier(CLK_LOCAL_MEM_FENCE);",
]
