"""Has each guard note its first failure in the report buffer, which `Program.faults` decodes."""

from webcl._language.ctype import INT, LONG, UINT, ULONG, VOID, Vector
from webcl._language.passes.nodes import ZERO, cast, sequence
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.report import SLOT_WORDS, SLOTS, TABLE_WORDS, Problem
from webcl._language.tree import Builtin, Cast, Conditional, Constant, Expression, Guard, Logical, Unit

# The caller supplies the ids because some drivers inline whatever asks for them, and then take minutes to build.
_RECORD = f"""__attribute__((noinline))
void wcl_record(global uint *report, uint problem, uint site, uint variety, long index, uint4 details,
                uint x, uint y, uint z) {{
  uint key = ((site << 3 | problem) + variety * 0x9e3779b1u) << 1 | 1, first = key * 0x85ebca6bu >> 16;
  for (uint probe = 0; probe < {SLOTS // 4}; probe++) {{
    volatile global uint *slot = report + (first + probe) % {SLOTS} * {SLOT_WORDS};
    uint owner = slot[0];
    if (owner == 0 && (owner = atomic_cmpxchg(slot, 0u, key)) == 0) {{
      slot[1] = problem; slot[2] = site; slot[3] = x; slot[4] = y; slot[5] = z;
      slot[6] = index; slot[7] = index >> 32;
      slot[8] = details.x; slot[9] = details.y; slot[10] = details.z; slot[11] = details.w;
      return;
    }}
    if (owner == key) return;
  }}
  report[{TABLE_WORDS - 1}] = 1;
}}"""
_IDS = [Builtin(ULONG, "get_global_id", [Constant(INT, axis)]) for axis in range(3)]


class ReportFaults(Pass):
    def rules(self) -> dict[type, Rule]:
        return {Guard: self._guard}

    def run(self) -> Unit:
        self.unit.preamble = [*self.unit.preamble, _RECORD]
        return super().run()

    def _guard(self, node: Guard) -> Expression:
        problem: Expression = Constant(UINT, int(Problem.BOUNDS))
        index, alignment = cast(LONG, node.index), 0
        if node.misalignment is not None:
            in_bounds, byte, alignment = node.misalignment
            problem = Conditional(UINT, in_bounds, Constant(UINT, int(Problem.MISALIGNED)), problem)
            index = Conditional(LONG, in_bounds, cast(LONG, byte), index)
        details = Cast(Vector(UINT, 4), Constant(UINT, alignment))
        # Intel's compiler can crash if a loop asks for them under a test such as `id == 0`.
        ids = [self.once(id, "id", cast(UINT, id)) for id in _IDS]
        arguments = [self.hidden("report"), problem, Constant(UINT, node.site), ZERO, index, details, *ids]
        return Logical(INT, "||", node, sequence([Builtin(VOID, "wcl_record", arguments)], ZERO))
