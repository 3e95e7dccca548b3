# Any glibc image with Python 3.12 to 3.14 and its venv module will do.
ARG BASE_IMAGE=docker.io/library/python:3.13-slim

FROM ${BASE_IMAGE} AS build
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/opt/holdgate UV_PYTHON=python3 UV_PYTHON_DOWNLOADS=never \
    UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /src
COPY pyproject.toml uv.lock ./
RUN /opt/uv/bin/uv sync --locked --no-dev --extra postgres --no-install-project
COPY README.md policy.yaml ./
COPY proxy_addons proxy_addons
RUN /opt/uv/bin/uv sync --locked --no-dev --extra postgres --no-editable && rm -f /opt/holdgate/.lock

FROM ${BASE_IMAGE}
# /srv/holdgate is where `holdgate env --files` leaves the CA's certificate for an agent's container.
RUN useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin holdgate \
    && install -d -o holdgate -g holdgate -m 700 /var/lib/holdgate \
    && install -d -o holdgate -g holdgate -m 755 /srv/holdgate
COPY --from=build /opt/holdgate /opt/holdgate
# The volume is the only place that can be written to.
ENV PATH=/opt/holdgate/bin:$PATH \
    TMPDIR=/var/lib/holdgate \
    HOLDGATE_STATE=/var/lib/holdgate \
    HOLDGATE_LISTEN=0.0.0.0:8080 \
    HOLDGATE_ADMIN=127.0.0.1:8081
USER 10001:10001
VOLUME /var/lib/holdgate
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["python3", "-c", \
    "import http.client, os; c = http.client.HTTPConnection(os.environ['HOLDGATE_ADMIN']); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["holdgate"]
CMD ["serve"]
