"""The report as one HTML page, which needs no other file and runs no script."""

from html import escape
from pathlib import Path

from conformance.report import khronos

STYLE = Path(__file__).with_name("page.css")


def render(report):
    """Return the page for a report."""
    about = f"webcl {report['webcl']} · Python {report['python']} · {report['system']} · {report['date']}"
    cards = "".join(card(index, device) for index, device in enumerate(report["devices"]))
    sections = "".join(map(section_of, report["sections"]))
    sections += "".join(khronos.render(index, device) for index, device in enumerate(report["devices"]))
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>WebCL conformance report</title>
<style>{STYLE.read_text(encoding="utf-8")}</style>
<h1>WebCL conformance report</h1>
<p class="quiet">{escape(about)}</p>
<div class="cards">{cards}</div>
<p class="quiet">Open a section to see its rules and tests. Each has a result for each device, in the order
above. A rule is <i>unprovoked</i> if no call can bring its condition about.</p>
{sections}
</html>
"""


def badge(result, text):
    return f'<span class="badge {result.replace(" ", "-")}">{escape(text)}</span>'


def totals(tally):
    return " ".join(badge(result, f"{count:,} {result}") for result, count in tally.items() if count)


def card(index, device):
    return f"""<div class="card"><h2>{escape(device["name"])}</h2><dl>
<dt>In test names<dd>device{index}
<dt>Platform<dd>{escape(device["platform"])}, driver {escape(device["driver"])}
<dt>Extensions<dd>{escape(", ".join(device["extensions"]))}
<dt>Tests<dd>{totals(device["tests"])}
<dt>Exception rules<dd>{totals(device["rules"])}
</dl></div>"""


def section_of(section):
    """Return a section's table, folded away unless something in it failed."""
    by_device = list(zip(*(row["results"] for row in section["rows"]), strict=True))
    found = [[entry["result"] for entry in results] for results in by_device]
    summary = "".join(
        f'<span class="total">{totals({result: names.count(result) for result in sorted(set(names))})}</span>'
        for names in found
    )
    title = escape(f"{section['id'] or ''} {section['title']}".strip())
    state = " open" if any("failed" in names for names in found) else ""
    rows = "".join(map(row_of, section["rows"]))
    return f"<details{state}><summary><b>{title}</b>{summary}</summary><table>{rows}</table></details>\n"


def row_of(row):
    error = f" <code>{row['error']}</code>" if "error" in row else ""
    notes = sorted({note for entry in row["results"] for note in entry["notes"]})
    text = escape(row["text"]) + error + "".join(f"<pre>{escape(note)}</pre>" for note in notes)
    cells = "".join(f'<td class="result">{cell(entry)}' for entry in row["results"])
    return f'<tr><td>{text}<div class="quiet">{escape(row["id"])}</div>{cells}\n'


def cell(entry):
    """Return a result, with the numbers if there are several tests behind it."""
    return (
        totals(entry["tests"])
        if sum(entry["tests"].values()) > 1
        else badge(entry["result"], entry["result"])
    )
