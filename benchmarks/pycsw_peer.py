"""pycsw on PostGIS, to compare with. It needs older libraries, so this file starts itself in an environment of its own.

It is given the least to do: no profiles, no ranking, and brief records through OpenSearch, its quickest interface.
"""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from configparser import ConfigParser
from contextlib import closing, contextmanager, redirect_stdout
from itertools import islice
from pathlib import Path
from threading import Thread
from urllib.parse import urlencode
from wsgiref.simple_server import WSGIRequestHandler, make_server
from xml.sax.saxutils import escape

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv/pycsw"
CSW = "http://www.opengis.net/cat/csw/2.0.2"
COLUMNS = (
    "identifier, typename, schema, mdsource, insert_date, type, "
    "title, abstract, keywords, links, wkt_geometry, anytext, xml"
)

GET_RECORDS = (
    "/csw?mode=opensearch&service=CSW&version=2.0.2&request=GetRecords"
    "&typenames=csw:Record&elementsetname=brief&resulttype=results&maxrecords=20"
)


@contextmanager
def serving(cluster_url, file):
    """Yields the port of a pycsw that holds every tenth layer of `file`, and how many that is."""
    install()
    command = [ENVIRONMENT / "bin/python", "-B", "-E", "-W", "ignore", __file__, cluster_url, file]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        yield json.loads(server.stdout.readline() or sys.exit("pycsw did not start"))


def install():
    if not (ENVIRONMENT / "installed").exists():
        subprocess.run([ROOT / "scripts/create-venv", sys.executable, ENVIRONMENT], check=True)
        pip = [ENVIRONMENT / "bin/pip", "install", "--quiet", "--prefer-binary"]
        subprocess.run([*pip, "--requirement", ROOT / "benchmarks/pycsw_requirements.txt"], check=True)
        (ENVIRONMENT / "installed").touch()


def search(connection, asked):
    """Ask what /search would be asked, and return how many records match."""
    if "bbox" in asked:
        # Of a box across 180°, it is asked for only one half.
        half = halves(*map(float, asked["bbox"].split(",")))[0]
        asked = asked | {"bbox": ",".join(map(str, half))}
    connection.request("GET", f"{GET_RECORDS}&{urlencode(asked)}")
    reply = connection.getresponse().read().decode()
    matched = re.search(r"totalResults>(\d+)<", reply)
    if not matched or reply.count("</atom:entry>") != min(20, int(matched[1])):
        sys.exit(f"pycsw failed on {asked}: {reply[-500:]}")
    return int(matched[1])


def halves(west, south, east, north):
    """pycsw knows no boxes across 180°."""
    return [(west, south, east, north)] if west <= east else [(west, south, 180, north), (-180, south, east, north)]


def geometry(box):
    if box[:2] == box[2:]:
        return f"POINT({box[0]} {box[1]})"
    rings = [f"(({w} {s},{w} {n},{e} {n},{e} {s},{w} {s}))" for w, s, e, n in halves(*box)]
    return f"MULTIPOLYGON({','.join(rings)})" if rings[1:] else f"POLYGON{rings[0]}"


def rows(lines):
    layers = ((service, layer) for service in map(json.loads, lines) for layer in service["layers"])
    for number, (service, layer) in enumerate(islice(layers, 0, None, 10)):
        title, abstract, keywords = layer["title"], layer.get("abstract", ""), layer.get("keywords", [])
        link = f"{layer['name']},,OGC:{service['type']},{service['url']}"
        shape = layer["bbox"] and geometry(layer["bbox"])
        elements = [("identifier", number), ("title", title), ("description", abstract)]
        elements += [("subject", keyword) for keyword in keywords]
        xml = "".join(f"<dc:{name}>{escape(str(text))}</dc:{name}>" for name, text in elements)
        xml = f'<csw:Record xmlns:csw="{CSW}" xmlns:dc="http://purl.org/dc/elements/1.1/">{xml}</csw:Record>'
        anytext = " ".join([title, abstract, *keywords])
        fixed = "csw:Record", CSW, "local", "2025-01-01T00:00:00Z", "dataset"
        yield number, *fixed, title, abstract, ",".join(keywords), link, shape, anytext, xml


def load(cluster_url, file, home):
    """Return the address of a new database, and how many records it holds."""
    import psycopg2
    from pycsw.core import admin

    with closing(psycopg2.connect(cluster_url)) as connection:
        connection.autocommit = True
        connection.cursor().execute("DROP DATABASE IF EXISTS pycsw")
        connection.cursor().execute("CREATE DATABASE pycsw")
    url = cluster_url.replace("/postgres?", "/pycsw?")
    with closing(psycopg2.connect(url)) as connection, tempfile.TemporaryFile("w+", encoding="utf-8") as table:
        connection.autocommit = True
        cursor = connection.cursor()
        # geosearch turns it off for itself, since compiling takes longer than such queries do.
        cursor.execute("ALTER DATABASE pycsw SET jit = off")
        cursor.execute("CREATE EXTENSION postgis")
        admin.setup_db(url, "records", home)
        with file.open("rb") as lines:
            csv.writer(table).writerows(rows(lines))
        table.seek(0)
        # pycsw's own triggers fill the columns that its full-text and spatial indexes are on.
        cursor.copy_expert(f"COPY records ({COLUMNS}) FROM STDIN (FORMAT csv)", table)
        count = cursor.rowcount
        cursor.execute("VACUUM ANALYZE records")
    return url, count


class QuietHandler(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass


def serve(cluster_url, file, home):
    """Ends when standard input does, so that it cannot outlive the benchmark."""
    from pycsw import wsgi

    url, count = load(cluster_url, file, home)
    server = make_server("127.0.0.1", 0, wsgi.application, handler_class=QuietHandler)
    configuration = ConfigParser(interpolation=None)
    configuration["server"] = {"home": home, "url": f"http://127.0.0.1:{server.server_port}/csw", "maxrecords": 20}
    configuration["manager"] = {"transactions": "false"}
    configuration["metadata:main"] = {"identification_title": "Layers"}
    configuration["repository"] = {"database": url, "table": "records"}
    with Path(home, "pycsw.cfg").open("w") as written:
        configuration.write(written)
    os.environ["PYCSW_CONFIG"] = written.name
    Thread(target=server.serve_forever, daemon=True).start()
    # pycsw prints as it answers, and would stall once the pipe was full.
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
        print(json.dumps([server.server_port, count]), file=sys.__stdout__, flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        serve(sys.argv[1], Path(sys.argv[2]), folder)
