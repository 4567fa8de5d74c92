"""The report as one HTML page, which needs no other file and runs no script."""

from collections import Counter
from html import escape
from pathlib import Path
from urllib.parse import quote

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
<div class="cards">{cards}</div>
<p><code>{escape(report["command"])}</code><br><span class="quiet">{escape(about)}</span></p>
<p class="quiet">Open a section to see its rules and tests. Each has a result for each device, in the order
above. A rule is <i>unprovoked</i> if no call can bring its condition about, and a row is <i>partial</i> if
only some of its tests ran.</p>
{sections}
</html>
"""


def badge(result, text):
    return f'<span class="badge {result.replace(" ", "-")}">{escape(text)}</span>'


def totals(tally, noun):
    """Return a badge for each result, such as "3 rules passed"."""
    return " ".join(
        badge(result, f"{count:,} {noun}{'s' * (count > 1)} {result}")
        for result, count in tally.items()
        if count
    )


def card(index, device):
    return f"""<div class="card"><h2>{escape(device["name"])} {badge(device["verdict"], device["verdict"])}</h2>
<p>{escape(device["reason"])}</p><dl>
<dt>Tests<dd>{totals(device["tests"], "test")}
<dt>Exception rules<dd>{totals(device["rules"], "rule")}
<dt>Platform<dd>{escape(device["platform"])}, driver {escape(device["driver"])}
<dt>Extensions<dd>{escape(", ".join(device["extensions"]))}
<dt>In test names<dd>device{index}
</dl></div>"""


def section_of(section):
    """Return a section's table, folded away unless something in it failed."""
    rows = section["rows"]
    summary = "".join(section_totals(rows, index) for index in range(len(rows[0]["results"])))
    title = escape(f"{section['id'] or ''} {section['title']}".strip())
    state = " open" if any(entry["result"] == "failed" for row in rows for entry in row["results"]) else ""
    table = "".join(map(row_of, rows))
    return f"<details{state}><summary><b>{title}</b>{summary}</summary><table>{table}</table></details>\n"


def section_totals(rows, index):
    """Return one device's count of a section's rules, and of its other tests."""
    rules = Counter(row["results"][index]["result"] for row in rows if "error" in row)
    tests = sum((Counter(row["results"][index]["tests"]) for row in rows if "error" not in row), Counter())
    return f'<span class="total">{totals(rules, "rule")} {totals(tests, "test")}</span>'


def row_of(row):
    error = f" <code>{row['error']}</code>" if "error" in row else ""
    notes = sorted({note for entry in row["results"] for note in entry["notes"]})
    text = escape(row["text"]) + error + "".join(f"<pre>{escape(note)}</pre>" for note in notes)
    cells = "".join(f'<td class="result">{cell(entry)}' for entry in row["results"])
    link = f'<a class="quiet" href="#{quote(row["id"])}">{escape(row["id"])}</a>'
    return f'<tr id="{escape(row["id"])}"><td>{text}<div>{link}</div>{cells}\n'


def cell(entry):
    """Return a result, with the numbers if there are several tests behind it."""
    several = sum(entry["tests"].values()) > 1
    return totals(entry["tests"], "test") if several else badge(entry["result"], entry["result"])
