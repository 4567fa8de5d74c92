"""The output in the manual is what its program gives."""

import re
import sys

from tests import processes
from tests.test_docs import samples


def without_examples(text):
    """Which work-items and which index a race is shown by may vary, and the manual wraps long lines."""
    return " ".join(re.sub(r"(index |work-item \()\d+", r"\1N", text).split())


def test_the_output_is_real(tmp_path):
    page = processes.ROOT / "docs/debugging.md"
    (tmp_path / "total.py").write_text("\n".join(samples(page)))
    result = processes.run([sys.executable, tmp_path / "total.py"], PYTHONPATH=str(processes.ROOT))
    blocks = re.findall(r"^```text\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    shown = [each for block in blocks for each in re.split(r"\n(?=\S)", block)]
    printed = without_examples(result.stdout + result.stderr)
    assert [each for each in shown if without_examples(each) not in printed] == []
    assert printed.count("RuntimeWarning") == "".join(shown).count("RuntimeWarning")
