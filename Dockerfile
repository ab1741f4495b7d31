FROM debian:bookworm-slim AS base
# Debian keeps only the current version of a package, so a pin would soon stop the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3 tini \
    && rm -rf /var/lib/apt/lists/*

FROM base AS build
WORKDIR /source
COPY scripts/create-venv scripts/
RUN scripts/create-venv python3 /opt/geosearch
COPY . .
RUN /opt/geosearch/bin/pip install --no-cache-dir --constraint constraints.txt . \
    && /opt/geosearch/bin/pip uninstall --yes pip

FROM base
RUN useradd --uid 10001 --create-home --home-dir /var/lib/geosearch --skel /dev/null geosearch
COPY --from=build /opt/geosearch /opt/geosearch
ENV PATH=/opt/geosearch/bin:$PATH GEOSEARCH_HOME=/var/lib/geosearch
USER 10001
VOLUME /var/lib/geosearch
EXPOSE 8000
# With no database address, the first start downloads PostGIS.
HEALTHCHECK --start-period=5m CMD ["python", "-c", \
    "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')"]
# tini reaps the embedded database's processes.
ENTRYPOINT ["tini", "--", "geosearch"]
CMD ["serve", "--host", "0.0.0.0"]
