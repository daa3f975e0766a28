# The image of the site, the scheduler and the workers. Bots have images of their own: see `maklum images`.
ARG BASE_IMAGE=python:3.15-slim-trixie
FROM ${BASE_IMAGE} AS build
RUN python3 -m venv /uv && /uv/bin/pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/maklum UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN /uv/bin/uv sync --frozen --no-dev --no-install-project
COPY . .
RUN /uv/bin/uv sync --frozen --no-dev --no-editable

FROM ${BASE_IMAGE}
COPY --from=build /opt/maklum /opt/maklum
COPY manage.py deploy/ /opt/maklum/
RUN useradd --uid 1000 --create-home maklum && install -d -o maklum -m 700 /data /files
ENV PATH=/opt/maklum/bin:$PATH MAKLUM_DATA=/data MAKLUM_FILES=/files HOME=/home/maklum PYTHONUNBUFFERED=1
WORKDIR /opt/maklum
USER maklum
CMD ["maklum", "web", "--host", "0.0.0.0"]
