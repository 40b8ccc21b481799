# Build from the repository's root: docker build -f deploy/Dockerfile -t claimstream .
FROM python:3.13-slim AS build
# For example, --build-arg EXTRAS=japanese
ARG EXTRAS=""
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY models models
COPY streams streams
COPY src src
RUN python -m venv /opt/claimstream \
    && /opt/claimstream/bin/pip install --no-cache-dir --constraint constraints.txt ".${EXTRAS:+[$EXTRAS]}"
# The reader's models are in the image, so neither a worker nor the desk needs the hub.
# For another `encoder` setting, give the same name here: --build-arg ENCODER=NAME
ARG ENCODER=""
RUN /opt/claimstream/bin/claimstream fetch-models --to /opt/claimstream/models ${ENCODER:+--encoder "$ENCODER"}

FROM python:3.13-slim
RUN useradd --uid 10001 --user-group --create-home claimstream
COPY --from=build /opt/claimstream /opt/claimstream
# /tmp must be writable: it takes a worker's spool, the kernels compiled for this CPU and fact-checks' embeddings.
ENV PATH=/opt/claimstream/bin:$PATH \
    CLAIMSTREAM_READER_MODELS=/opt/claimstream/models \
    NUMBA_CACHE_DIR=/tmp/numba \
    XDG_CACHE_HOME=/tmp/cache \
    PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /home/claimstream
EXPOSE 6066 8070
ENTRYPOINT ["claimstream"]
CMD ["worker"]
