# Build from the repository's root: docker build -f docker/Dockerfile -t smvgen .
# BASE is any Debian image for x86-64, with or without a Python 3.11 to 3.13 of its own.
ARG BASE=python:3.13-slim-trixie

FROM ${BASE} AS base
# Debian's mirrors drop superseded versions, so its packages follow the base image's release.
# hadolint ignore=DL3008
RUN if ! command -v python3; then \
        apt-get update \
        && apt-get install -y --no-install-recommends ca-certificates python3 python3-venv \
        && rm -rf /var/lib/apt/lists/*; \
    fi
ENV PATH=/opt/smvgen/venv/bin:/opt/smvgen/bin:$PATH \
    LANG=C.UTF-8 \
    SMVGEN_CACHE=/opt/smvgen/engine

FROM base AS dependencies
COPY docker/requirements.txt /src/docker/
RUN python3 -m venv /opt/smvgen/venv \
    && pip install --no-cache-dir --require-hashes --only-binary :all: -r /src/docker/requirements.txt

FROM dependencies AS nusmv
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends bison flex gcc g++ libc6-dev make \
    && rm -rf /var/lib/apt/lists/*
COPY docker/build-nusmv.sh /src/docker/
# To pip, 0 means no isolation: the pinned setuptools reads the source package, and no other.
# PyNuSMV declares the LGPL 3, which builds on the GPL 3, and ships neither text.
RUN PIP_NO_BUILD_ISOLATION=0 bash /src/docker/build-nusmv.sh /opt/smvgen/bin /opt/smvgen/licences \
    && cp /usr/share/common-licenses/LGPL-3 /usr/share/common-licenses/GPL-3 /opt/smvgen/licences/pynusmv/

FROM dependencies AS application
COPY . /src
# A checkout's modes depend on its owner's umask, and any user must be able to run the result.
RUN chmod -R a+rX /src \
    && pip install --no-cache-dir --no-index --no-build-isolation /src \
    && smvgen engine install \
    && sh /src/docker/slim.sh /opt/smvgen/venv /opt/smvgen/engine \
    && install -D -m 755 /src/docker/entrypoint.sh /opt/smvgen/bin/entrypoint \
    && chmod -R a+rX /opt/smvgen/engine

FROM base
LABEL org.opencontainers.image.title="smvgen" \
    org.opencontainers.image.description="Tells you whether to trust a clustering, and why not."
# The python images delete the standard library's bytecode, and no user here could write it again.
RUN python3 -c "import compileall, sysconfig; compileall.compile_dir(sysconfig.get_path('stdlib'), quiet=2)" \
    && useradd --uid 1000 --no-create-home --home-dir /tmp smvgen \
    && install -d -o smvgen -g smvgen /data
COPY --from=nusmv /opt/smvgen/licences /opt/smvgen/licences
COPY --from=nusmv /opt/smvgen/bin /opt/smvgen/bin
COPY --from=application /opt/smvgen /opt/smvgen
ENV SMVGEN_NO_DOWNLOAD=1
# 1000 is the first user of most Linux machines, so a mounted folder is often writable as it is.
USER 1000:1000
WORKDIR /data
# A file that the wheel leaves out, or that this user cannot read, fails the build and not a user.
RUN for engine in pynusmv nusmv; do \
        printf 'x,y\n0,1\n1,0\n1,1\n8,9\n9,8\n9,9\n' >/tmp/six.csv \
        && smvgen verify /tmp/six.csv -k 2 --engine "$engine" --fail-on never --out /tmp/run \
        && rm -r /tmp/six.csv /tmp/run || exit 1; \
    done
ENTRYPOINT ["/opt/smvgen/bin/entrypoint"]
CMD ["--help"]
