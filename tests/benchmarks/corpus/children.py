"""The Python side of the streaming jobs, written as their users write them: python3 children.py NAME."""

import sys
import time
from collections import Counter, defaultdict


def by_country():
    for line in sys.stdin:
        fields = line.split("\t")
        print(f"{fields[3]}\t{fields[4]}")


def total():
    totals = Counter()
    for line in sys.stdin:
        key, value = line.split("\t")
        totals[key] += int(value)
    for key, value in totals.items():
        print(f"{key}\t{value}")


def geocode():
    """Stands for a script that asks a service about each batch of rows, and so takes ten minutes."""
    for number, line in enumerate(sys.stdin):
        if number % 250 == 0:
            time.sleep(1)
        sys.stdout.write(line)


def index():
    """An inverted index, built in the mapper."""
    postings = defaultdict(list)
    for line in sys.stdin:
        _, url, *_, note = line.split("\t")
        for position, word in enumerate(note.split()):
            postings[word].append((url, position))
    for word, places in postings.items():
        print(f"{word}\t{len(places)}")


def sessions():
    """Reads all its rows before it looks at any."""
    rows = [line.split() for line in sys.stdin]
    for visitor, count in Counter(row[0] for row in rows).items():
        print(f"{visitor}\t{count}")


def distinct_notes():
    """For Hadoop's `aggregate` reducer, which counts each visitor's distinct notes."""
    for line in sys.stdin:
        visitor, *_, note = line.split("\t")
        sys.stdout.write(f"UniqValueCount:{visitor}\t{note}")


def note_histogram():
    """For the same reducer: how often each of a visitor's notes comes."""
    for line in sys.stdin:
        visitor, *_, note = line.split("\t")
        sys.stdout.write(f"ValueHistogram:{visitor}\t{note}")


if __name__ == "__main__":
    globals()[sys.argv[1]]()
