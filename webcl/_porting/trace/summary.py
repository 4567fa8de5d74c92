"""The table with which `webcl trace` ends."""

from collections import Counter

from webcl._porting.trace.file import Record, Trace


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def is_read(call: str) -> bool:
    return call.startswith(("enqueueRead", "enqueueMap", "enqueueReleaseGL"))


def kernels_made(record: Record) -> dict[str, str]:
    """The function's name for each kernel object that a call has made."""
    if record["call"] == "createKernel":
        return {record["result"]: record["args"]["kernelName"]}
    return dict(zip(record["result"], record["kernels"], strict=True)) if "kernels" in record else {}


def summarise(trace: Trace) -> str:
    functions: dict[str, str] = {}
    running: dict[int, str] = {}
    launches, nanoseconds, moved, calls = Counter[str](), Counter[str](), Counter[bool](), Counter[bool]()
    for record in trace.records():
        if "call" in record:
            calls["error" in record] += 1
            if "error" not in record:
                functions |= kernels_made(record)
                if record["call"] == "enqueueNDRangeKernel":
                    running[record["n"]] = functions[record["args"]["kernel"]]
                    launches[running[record["n"]]] += 1
        if "nanoseconds" in record:
            nanoseconds[running.pop(record["of"])] += record["nanoseconds"]
        elif isinstance(record.get("data"), dict):
            moved[is_read(record.get("call", "enqueueRead"))] += record["data"]["bytes"]
    width = max(map(len, ["Kernel", *launches]))
    rows = [
        f"{name:{width}}  {count:8,}  {nanoseconds[name] / 1e6:11,.3f} ms" for name, count in launches.items()
    ]
    table = [f"{'Kernel':{width}}  Launches     Device time", *rows] if rows else ["No kernel was launched."]
    if running:
        table.append(
            f"{counted(len(running), 'launch', 'launches')} failed or had not ended, and added no time."
        )
    failed = f", of which {calls[True]:,} failed" if calls[True] else ""
    totals = f"{counted(moved[False], 'byte')} written and {moved[True]:,} read, in {counted(calls.total(), 'call')}"
    return "\n".join([*table, f"{totals}{failed}."])
