# From the project's root: docker build --file deploy/Dockerfile --tag plymill:0.2.0 .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package plymill

FROM debian:bookworm-slim
COPY --from=build /source/target/release/plymill /usr/local/bin/plymill
RUN useradd --uid 10001 --user-group --create-home --home-dir /data plymill
USER 10001:10001
WORKDIR /data
EXPOSE 7450 7451
ENTRYPOINT ["plymill"]
CMD ["--help"]
