"""Has each guard note its first failure in the report buffer, which `Program.faults` decodes."""

from webcl._language.ctype import INT, LONG, UINT, ULONG, VOID
from webcl._language.interface import REPORT_SLOT_WORDS, REPORT_SLOTS
from webcl._language.passes.nodes import ZERO, cast, sequence
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import Builtin, Constant, Expression, Guard, Helper, Logical

# The caller supplies the ids because some drivers inline whatever asks for them, and then take minutes to build.
_RECORD = f"""__attribute__((noinline))
void wcl_record(global uint *report, uint tag, long index, uint x, uint y, uint z) {{
  for (uint probe = 0; probe < {REPORT_SLOTS}; probe++) {{
    volatile global uint *slot = report + (tag + probe) % {REPORT_SLOTS} * {REPORT_SLOT_WORDS};
    uint owner = slot[0];
    if (owner == 0 && (owner = atomic_cmpxchg(slot, 0u, tag)) == 0) {{
      slot[1] = x; slot[2] = y; slot[3] = z;
      *(volatile global long *)(slot + 4) = index;
      break;
    }}
    if (owner == tag) break;
  }}
}}"""
_IDS = [Builtin(ULONG, "get_global_id", [Constant(INT, axis)]) for axis in range(3)]


class ReportFaults(Pass):
    def rules(self) -> dict[type, Rule]:
        return {Guard: self._guard}

    def _guard(self, node: Guard) -> Expression:
        # Intel's compiler can crash if a loop asks for them under a test such as `id == 0`.
        ids = [self.once(id, "id", cast(UINT, id)) for id in _IDS]
        arguments = [self.hidden("report"), Constant(UINT, node.site + 1), cast(LONG, node.index), *ids]
        return Logical(INT, "||", node, sequence([Helper(VOID, "wcl_record", arguments, _RECORD)], ZERO))
