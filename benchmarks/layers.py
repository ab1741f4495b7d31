"""Invents services for `geosearch import`, and queries to ask of them: python benchmarks/layers.py LAYERS > FILE"""

import json
import math
import sys
from functools import cache
from itertools import accumulate
from random import Random
from statistics import NormalDist

KINDS = ["box", "rare word", "common word", "rare word and box", "common word and box", "words that go together"]

LANGUAGES = {"en": 64, "de": 25, "zh": 11}
TYPES = {"WMS": 50, "WFS": 22, "ARCGIS": 15, "WMTS": 6, "WCS": 4, "OGCAPI": 3}
HEALTH = {"fast": 55, "slow": 15, "unknown": 8, "broken": 7, "restricted": 3, "dead": 12}
REACH = {"world": 14, "local": 86}

COMMONEST = {
    "en": "data map area water land layer boundary use soil river road cover survey forest model annual zone surface "
    "district elevation flood temperature population building habitat crop coastal geology rainfall parcel",
    "de": "Karte Daten Fläche Gewässer Bebauungsplan Boden Straße Gemeinde Nutzung Wald Grenze Schutzgebiet Höhe "
    "Gebäude Landkreis Hochwasser Luftbild Flurstück Grundwasser Verkehr Lärm Biotop Denkmal Acker Klima",
    "zh": "数据 分布 土地 监测 土壤 利用 遥感 影像 规划 河流 道路 湿度 植被 行政 耕地 降水 人口 地质 小麦 气温",
}
FILLERS = {
    "en": "the of and in for is from this by with to a",
    "de": "der die und in von für das mit im des",
    "zh": "的 和 及 为 在 ， 。",
}
# Invented words are strung from these, so that the vocabulary has a long tail.
SYLLABLES = {
    "en": [first + second for first in "bcdfghlmnprtvw" for second in ("a", "e", "i", "o", "u", "an", "er", "ol")],
    "de": [first + second for first in "bdfghklmnrtwz" for second in ("a", "ei", "ü", "ach", "en", "ö", "ung", "au")],
    "zh": [chr(code) for code in range(0x4E00, 0x9FA0, 8)],
}
# West, south, east, north, and how many towns. The last ones lie on either side of 180°.
REGIONS = {
    "en": [
        (-124, 26, -68, 52, 900),
        (-9, 37, 28, 62, 1100),
        (138, -38, 153, -20, 180),
        (-75, -36, -40, 6, 250),
        (-10, -28, 40, 12, 150),
        (70, 6, 140, 36, 200),
        (168, -46, 179.9, -16, 60),
        (-179.9, -21, -172, -13, 10),
    ],
    "de": [(6, 46, 16, 54.5, 800)],
    "zh": [(102, 22, 122, 42, 400), (80, 30, 130, 48, 80)],
}
WORLD = (-180, -90, 180, 90)


class Zipf:
    def __init__(self, items, head=2):
        self.items = items
        self.weights = list(accumulate(1 / (rank + head) for rank in range(len(items))))

    def some(self, random, count):
        return random.choices(self.items, cum_weights=self.weights, k=count)

    def one(self, random):
        return self.some(random, 1)[0]


class Language:
    def __init__(self, code):
        random = Random(code)
        self.space = "" if code == "zh" else " "
        self.fillers = Zipf(FILLERS[code].split())
        words = dict.fromkeys(COMMONEST[code].split())
        while len(words) < 60_000:
            length = random.choice((2, 2, 3) if code == "zh" else (2, 3, 3, 4))
            words["".join(random.choices(SYLLABLES[code], k=length))] = None
        self.words = Zipf(list(words))
        self.themes = Zipf([Zipf(random.sample(self.words.items[10:3000], 30)) for _ in range(150)])
        towns = [
            (random.uniform(west, east), random.uniform(south, north))
            for west, south, east, north, count in REGIONS[code]
            for _ in range(count)
        ]
        self.towns = Zipf(random.sample(towns, len(towns)), head=10)

    def phrase(self, random, theme, length, themed, fillers=0.0):
        own, filling = int(length * themed + random.random()), int(length * fillers)
        words = theme.some(random, own) + self.fillers.some(random, filling)
        words += self.words.some(random, length - len(words))
        return sorted(words, key=lambda _: random.random())


language_of = cache(Language)


class Quota:
    """Gives large services to whatever is behind its share of the layers, since by chance a few would decide."""

    def __init__(self, shares):
        self.shares, self.given = shares, dict.fromkeys(shares, 0)

    def pick(self, random, layers):
        total = (sum(self.given.values()) + layers) / sum(self.shares.values())
        owed = [max(0, share * total - self.given[name]) for name, share in self.shares.items()]
        weights = [debt**2 for debt in owed] if layers > 200 else self.shares.values()
        name = random.choices(list(self.shares), weights)[0]
        self.given[name] += layers
        return name


def services(layers, seed=0):
    random = Random(seed)
    quotas = [Quota(shares) for shares in (LANGUAGES, TYPES, HEALTH, REACH)]
    sizes = service_sizes(random, layers)
    for number, size in enumerate(sizes):
        host = f"maps.site{int(len(sizes) / 5 * random.random() ** 2)}.example"
        yield service(random, f"https://{host}/{number}", size, *(quota.pick(random, size) for quota in quotas))


def service_sizes(random, layers):
    count = max(1, layers * 3 // 100)
    spread = NormalDist(math.log(5), 1.93)
    sizes = [max(1, round(math.exp(spread.inv_cdf((rank + 0.5) / count)))) for rank in range(count - 1)]
    sizes.append(min(20_000, layers - sum(sizes)))
    for _ in range(layers - sum(sizes)):
        sizes[random.randrange(count * 3 // 4, count - 1)] += 1
    random.shuffle(sizes)
    return sizes


def service(random, folder, size, code, type, health, reach):
    language = language_of(code)
    theme = language.themes.one(random)
    x, y = language.towns.one(random)
    side = min(100, random.lognormvariate(0.2, 1.6))
    extent = WORLD if reach == "world" else box_around(random, x, y, side)
    own_boxes = 0 if reach == "world" else random.choice((0, 0, 0.1, 0.3, 0.75))
    described, tagged = random.choice((0.1, 0.9, 1, 1, 1)), random.choice((0.05, 0.95))
    workspace = language_of("en").words.one(random)

    def footprint():
        if random.random() < 0.01:
            return None
        if random.random() >= own_boxes:
            return extent
        part = 0 if random.random() < 0.04 else max(0.003, side * 10 ** random.uniform(-2.3, 0))
        return box_around(random, random.gauss(x, side / 5), random.gauss(y, side / 7), part)

    def layer(number):
        title = language.phrase(random, theme, random.randint(2, 6), 0.5)
        stem = "_".join(title[:2]).lower() if language.space else "layer"
        made = {"name": f"{workspace}:{stem}_{number}", "title": language.space.join(title), "bbox": footprint()}
        if random.random() < described:
            length = min(60, 1 + int(random.lognormvariate(2.95, 0.6)))
            made["abstract"] = language.space.join(language.phrase(random, theme, length, 0.2, fillers=0.3))
        if random.random() < tagged:
            made["keywords"] = list(dict.fromkeys(language.phrase(random, theme, random.randint(1, 6), 0.6)))
        if random.random() < 0.1:
            year = random.randint(1990, 2025)
            made["title"] += f" {year}"
            made["time"] = [f"{year}-01-01T00:00:00Z", f"{year}-12-31T00:00:00Z"]
        return made

    path = {"ARCGIS": "rest/services/main/MapServer", "OGCAPI": "api"}.get(type, type.lower())
    return {
        "url": f"{folder}/{path}",
        "type": type,
        "version": {"WMS": "1.3.0", "WFS": "2.0.0", "WMTS": "1.0.0", "WCS": "2.0.1"}.get(type),
        "health": health,
        "title": language.space.join(language.phrase(random, theme, 4, 0.5)),
        "crs": ["EPSG:4326", "EPSG:3857", f"EPSG:{32601 + int((x + 180) / 6)}"][: random.randint(1, 3)],
        "formats": ["image/png", "image/jpeg"] if type in ("WMS", "WMTS") else [],
        "layers": [layer(number) for number in range(size)],
    }


def box_around(random, x, y, side):
    x, y = random.gauss(x, side / 6), max(-85, min(85, random.gauss(y, side / 8)))
    across, up = side * random.uniform(0.4, 0.7), side * random.uniform(0.25, 0.5)
    sides = (x - across + 180) % 360 - 180, max(-90, y - up), (x + across + 180) % 360 - 180, min(90, y + up)
    return tuple(round(degrees, 5) for degrees in sides)


def queries(kind, count, seed=0):
    """Return the parameters of /search for each. A longer list starts with the shorter."""
    random = Random(f"{kind} {seed}")
    return [query(random, kind, number) for number in range(count)]


def query(random, kind, number):
    language = language_of(random.choices(list(LANGUAGES), LANGUAGES.values())[0])
    asked = {}
    if kind.startswith("rare"):
        asked["q"] = language.words.items[int(10 ** random.uniform(3, 4.3))]
    elif kind.startswith("common"):
        asked["q"] = random.choice(language.words.items[:20])
    elif kind.endswith("together"):
        asked["q"] = " ".join(random.sample(language.themes.one(random).items[:6], random.choice((2, 2, 3))))
    if kind.endswith("box") or (kind.endswith("together") and number % 2):
        anywhere = random.uniform(-180, 180), random.uniform(-60, 75)
        x, y = anywhere if random.random() < 0.15 else language.towns.one(random)
        asked["bbox"] = ",".join(map(str, box_around(random, x, y, 10 ** random.uniform(-1.3, 1.3))))
    return asked


def write(layers, file):
    for made in services(layers):
        file.write(json.dumps(made, ensure_ascii=False).encode() + b"\n")


if __name__ == "__main__":
    write(int(sys.argv[1]), sys.stdout.buffer)
