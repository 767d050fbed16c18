"""The check's time and memory as the data or the reply grows, and on text made to be slow.

    python benchmarks/scaling.py [SHAPE...]

Each call has a new process, so no cache has seen its data. Up to a million characters, the fastest
of three calls counts. The memory is what the call adds to the process's peak.
"""

import argparse
import json
import multiprocessing
import resource
import time

from grounded_agent import verify


def product(n):
    name = "".join(chr(97 + n // 26**place % 26) for place in range(4)).title()
    return {
        "sku": f"SK-{n:06}",
        "name": f"{name}o Lamp",
        "price": 5 + n % 9973 / 4,
        "stock": n % 50,
    }


def sentence(row):
    return f"The {row['name']} ({row['sku']}) costs €{row['price']:.2f}. "


def rows(size):
    return [product(n) for n in range(size // len(json.dumps(product(99_999))))]


def reply(size):
    return "".join(sentence(product(n % 100)) for n in range(size // len(sentence(product(0)))))


SHORT_REPLY = sentence(product(70)) + "It is €0.01 today."
SHAPES = {
    "JSON data": lambda size: (SHORT_REPLY, rows(size)),
    "JSON text": lambda size: (SHORT_REPLY, json.dumps(rows(size))),
    "prose data": lambda size: (SHORT_REPLY, "".join(map(sentence, rows(size * 2)))[:size]),
    "reply": lambda size: (reply(size), rows(10_000)),
}
RUNS = {"digits": "1", "commas": ",", "brackets": "[("}


def measure(shape, size):
    """The seconds of CPU and the megabytes of one call."""
    run = RUNS.get(shape, "") * size
    text, data = (run[:size], run[:size]) if run else SHAPES[shape](size)
    verify(SHORT_REPLY + " On May 1.", [{"result": [product(70)]}])  # loads the locale data
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    verify(text, [{"result": data}])
    seconds = time.process_time() - start
    return seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    names = [*SHAPES, *RUNS]
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(names))
    shapes = parser.parse_args().shapes or names
    if unknown := [shape for shape in shapes if shape not in names]:
        parser.error(f"no shape {unknown[0]!r}. The shapes are: {', '.join(names)}")
    print(f"{'shape':12}{'characters':>12}{'CPU s':>9}{'MB':>8}{'s per million':>15}")
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        for shape in shapes:
            for size in (10**5, 10**6, 10**7) if shape in SHAPES else (10**5,):
                calls = [
                    pool.apply(measure, (shape, size)) for _ in range(3 if size < 10**7 else 1)
                ]
                seconds, megabytes = min(calls)
                figures = f"{seconds:9.3f}{megabytes:8.1f}{seconds * 10**6 / size:15.3f}"
                print(f"{shape:12}{size:12,}{figures}", flush=True)


if __name__ == "__main__":
    main()
