# testdelta and git, for CI systems other than GitHub Actions. See docs/other-ci.md.
FROM rust:1.95-alpine AS build
RUN apk add --no-cache musl-dev
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /installed

FROM alpine:3.22
# A mounted clone belongs to another user than the container's. testdelta runs nothing that a clone holds.
RUN apk add --no-cache ca-certificates git && git config --system safe.directory '*'
COPY --from=build /installed/bin/testdelta /usr/local/bin/
WORKDIR /repo
# No ENTRYPOINT, since CI systems start a shell in the image.
CMD ["testdelta"]
