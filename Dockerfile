# One image serves as Spark master, worker and driver: Spark comes with the pyspark package.
FROM python:3.12-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends openjdk-17-jre-headless procps \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /app
COPY pyproject.toml README.md ./
COPY parsers_adapters parsers_adapters
COPY dt dt
COPY eval eval
COPY jobs jobs
RUN pip install --no-cache-dir .

ENV SPARK_HOME=/usr/local/lib/python3.12/site-packages/pyspark
WORKDIR /data
