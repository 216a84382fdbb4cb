FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
# The system's roots, for a rediss:// store.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 handstamp \
    && install -d -o handstamp -m 700 /data
COPY --from=build /src/target/release/handstamp /usr/local/bin/
USER 10001
# Listening beyond loopback needs HANDSTAMP_STORE: redis://HOST, or file:/data/sessions.redb for
# a single container.
ENV HANDSTAMP_LISTEN=0.0.0.0:7600 HANDSTAMP_DATA_DIR=/data
VOLUME /data
EXPOSE 7600
ENTRYPOINT ["handstamp"]
CMD ["serve"]
