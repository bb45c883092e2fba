ARG BUILD_IMAGE=docker.io/library/rust:1.95-slim-bookworm
ARG RUN_IMAGE=docker.io/library/debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /build
COPY . .
RUN cargo install --locked --path . --root /out

FROM ${RUN_IMAGE}
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates curl \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --home-dir /data --create-home --skel /dev/null alibi
COPY --from=build /out/bin/alibi /usr/local/bin/alibi
USER 10001
# The SQLite database and the credentials that /setup saves.
WORKDIR /data
VOLUME /data
ENV ALIBI_LISTEN=0.0.0.0:3000
EXPOSE 3000
HEALTHCHECK --interval=30s --timeout=5s CMD curl --fail --silent "http://127.0.0.1:${ALIBI_LISTEN##*:}/healthz" || exit 1
ENTRYPOINT ["alibi"]
CMD ["serve"]
