"""Runs for the pages' tests, and a reader of what a page holds."""

import base64
import json
import re
import zlib
from html.parser import HTMLParser

import numpy as np

import smvgen
from smvgen.geometry.space import Space
from smvgen.tables import Source
from smvgen.traces import History, Trace


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(html)
        found = re.search(r'id="view-data">(.*?)</script>', html, re.S)
        self.view = found and json.loads(zlib.decompress(base64.b64decode(found[1])))
        self.ids = self.values("id")

    def values(self, attribute):
        return [value for name, value in self.attributes if name == attribute]

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        if self.lasttag not in ("script", "style"):
            self.text += data


def check(trace, **options):
    return smvgen.check(trace, engine="explicit", **options)


def restless(n, k, iterations, moves, **source):
    """A run in which random objects jump to random clusters."""
    rng = np.random.default_rng(0)
    codes = (np.arange(n) % k).astype(np.int32)

    def assignments():
        for _ in range(iterations):
            yield codes
            codes[rng.integers(0, n, moves)] = rng.integers(0, k, moves)

    space = Space.of(rng.random((n, 2)))
    return Trace(History.of_codes(assignments()), space, True, source=Source(**source))


def blobs(k, width, size=30, spread=8):
    """Points, and their classes."""
    rng = np.random.default_rng(0)
    classes = np.arange(k * size) % k
    return rng.normal(0, spread, (k, width))[classes] + rng.normal(size=(k * size, width)), classes
