FROM python:3.13-slim AS build
RUN python -m venv /opt/tempomix
ENV PATH=/opt/tempomix/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY requirements/runtime.txt ./
RUN pip install --require-hashes -r runtime.txt
COPY pyproject.toml README.md ./
COPY scripts/build_page.py scripts/
COPY frontend frontend
COPY backend backend
RUN pip install --no-deps .

FROM python:3.13-slim
RUN useradd --uid 1000 --create-home tempomix && install -d -o tempomix /data /secrets
COPY --from=build /opt/tempomix /opt/tempomix
ENV PATH=/opt/tempomix/bin:$PATH \
    NUMBA_CACHE_DIR=/home/tempomix/kernels \
    TEMPOMIX_DATA_DIR=/data \
    TEMPOMIX_HOST=0.0.0.0
USER tempomix
# Compile the kernels now, so that no worker has to when it starts.
RUN python -c "from tempomix.results.sweep import warm_up; warm_up()"
VOLUME /data
EXPOSE 8000
CMD ["tempomix", "serve"]
