"""The check's time and memory as the data or the reply grows, and on text made to be slow.

python benchmarks/scaling.py
"""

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
    "prose data": lambda size: (SHORT_REPLY, "".join(map(sentence, rows(size * 2)))[:size]),
    "reply": lambda size: (reply(size), rows(10_000)),
}
RUNS = {"digits": "1", "commas": ",", "brackets": "[("}


def measure(shape, size):
    run = RUNS.get(shape, "") * size
    text, data = (run[:size], run[:size]) if run else SHAPES[shape](size)
    verify("€1 on May 1", [])  # loads the locale data
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
    verify(text, [{"result": data}])
    seconds = time.perf_counter() - start
    megabytes = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    print(f"{shape}, {size:,} characters: {seconds:.2f} s, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    jobs = [(shape, size) for shape in SHAPES for size in (10**5, 10**6, 10**7)]
    for job in jobs + [(name, 10**5) for name in RUNS]:
        process = multiprocessing.Process(target=measure, args=job)  # for a fresh peak of memory
        process.start()
        process.join()
