# hardcase with every language. This image is untested: it has not been built yet.
#   docker build -t hardcase .
#   docker run --rm -v "$PWD:/data" hardcase doctor
FROM mambaorg/micromamba:2-debian12-slim AS python2
USER root
RUN micromamba create --yes --prefix /opt/python2 --override-channels --channel conda-forge python=2.7

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends g++ bubblewrap pypy3 default-jdk-headless \
    && rm -rf /var/lib/apt/lists/*
COPY --from=python2 /opt/python2 /opt/python2

COPY requirements/base.txt /opt/hardcase/requirements.txt
RUN pip install --no-cache-dir --requirement /opt/hardcase/requirements.txt
COPY pyproject.toml README.md LICENSE /opt/hardcase/
COPY src /opt/hardcase/src
RUN pip install --no-cache-dir --no-deps /opt/hardcase

# Any --user may write here. Mount a volume on it to keep compiled programs between containers.
RUN install --directory --mode 1777 /cache
ENV HARDCASE_CACHE=/cache HARDCASE_PYTHON2=/opt/python2/bin/python2
WORKDIR /data
ENTRYPOINT ["hardcase"]
