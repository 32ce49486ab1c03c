ARG BUILDER=rust:1.95-slim-bookworm
ARG SHELL_BASE=busybox:1.37

FROM ${BUILDER} AS build
WORKDIR /build
# Naming the target keeps this flag away from build scripts and macros, which cannot be static.
ENV RUSTFLAGS="-C target-feature=+crt-static"

# Dependencies get a layer of their own, which a change to the sources leaves alone.
COPY Cargo.toml Cargo.lock ./
RUN mkdir src entrypoint \
    && touch src/lib.rs \
    && echo 'fn main() {}' > entrypoint/main.rs \
    && cargo build --release --locked --target host-tuple

COPY src src
COPY entrypoint entrypoint
# COPY keeps file times, so without touch cargo would take the empty program for current.
RUN touch src/lib.rs entrypoint/main.rs \
    && cargo build --release --locked --target host-tuple \
    && install -D target/*/release/quorum /out/usr/local/bin/quorum \
    && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/certs/ca-certificates.crt

# GitLab's runner starts a shell in the image, so this one has no entrypoint.
FROM ${SHELL_BASE} AS gitlab
COPY --from=build /out/ /

# GitHub builds the last stage. It has no USER: only root can write the runner's command files.
FROM scratch
COPY --from=build /out/ /
ENTRYPOINT ["/usr/local/bin/quorum"]
