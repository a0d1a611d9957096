# docker build --build-arg MANAGER=capv-manager --tag example.com/capv-manager:v0.1.0 .
FROM rust:1.95-bookworm AS build
ARG MANAGER
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/target \
    : "${MANAGER:?give --build-arg MANAGER=capa-manager, capd-manager, capv-manager or capz-manager}" \
    && CARGO_TARGET_DIR=/target hack/build-static /out "$MANAGER" && mv "/out/$MANAGER" /manager

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /manager /manager
USER 65532:65532
ENTRYPOINT ["/manager"]
