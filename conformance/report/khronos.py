"""What the Khronos suite's pages reported: its assertions counted by part, and each failure with its reason."""

from collections import defaultdict
from html import escape


class Tally:
    """The pytest plugin that gathers the pages' results, by device, and prints their totals."""

    def __init__(self):
        self.pages = defaultdict(list)

    def pytest_runtest_logreport(self, report):
        properties = dict(report.user_properties)
        if report.when == "call" and "khronos" in properties:
            self.pages[properties["conformance"]["device"]].append(properties["khronos"])

    def pytest_terminal_summary(self, terminalreporter):
        for device in sorted(self.pages):
            for part in self.parts(device):
                terminalreporter.write_line(f"Khronos suite, device{device}, {part['name']}: {score(part)}")

    def parts(self, device):
        """Return the core and each extension, as schema.json describes them."""
        parts = {}
        for page in sorted(
            self.pages.get(device, []), key=lambda page: (page["part"] != "core", page["page"])
        ):
            part = parts.setdefault(
                page["part"], {"name": page["part"], "pages": 0, "passed": 0, "failures": []}
            )
            part["pages"] += 1
            part["passed"] += page["passed"]
            part["failures"] += [{"page": page["page"], **failure} for failure in page["failures"]]
        return list(parts.values())


def score(part):
    total = part["passed"] + len(part["failures"])
    share = part["passed"] / max(total, 1)
    return f"{part['passed']:,} of {total:,} assertions pass ({share:.1%}) on {part['pages']} pages"


def render(index, device):
    """Return a section of the page for each part that ran on a device."""
    sections = []
    for part in device.get("khronos", []):
        rows = "".join(
            f"<tr><td>{escape(failure['reason'] or 'Not a known failure.')}<pre>{escape(failure['text'])}</pre>"
            f'<div class="quiet">{escape(failure["page"])}</div>\n'
            for failure in part["failures"]
        )
        state = "" if all(failure["reason"] for failure in part["failures"]) else " open"
        title = f"<b>Khronos suite on device{index}: {escape(part['name'])}</b>"
        summary = f'<summary>{title}<span class="total">{score(part)}</span></summary>'
        sections.append(f"<details{state}>{summary}<table>{rows}</table></details>\n")
    return "".join(sections)
