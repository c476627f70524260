# Two images: --target cpu and --target cuda. The CUDA one takes CUDA and cuDNN from NVIDIA's
# pinned wheels. The host supplies driver 580 or later, through the NVIDIA Container Toolkit.
# Dependencies and Orthoserve are separate layers, so an update reinstalls only what changed.
ARG BASE=python:3.14-slim-bookworm

FROM ${BASE} AS requirements
COPY pyproject.toml docker/list_requirements.py /source/
RUN python /source/list_requirements.py /source/pyproject.toml > /requirements.txt

FROM ${BASE} AS dependencies
ARG PIP_INDEX_URL
COPY --from=requirements /requirements.txt /source/
COPY constraints.txt /source/
RUN python -m venv /opt/orthoserve \
    && /opt/orthoserve/bin/pip install --no-cache-dir -c /source/constraints.txt -r /source/requirements.txt

FROM dependencies AS project
ARG PIP_INDEX_URL
COPY pyproject.toml README.md LICENSE /source/
COPY service /source/service
COPY models /source/models
COPY export /source/export
COPY training /source/training
RUN /opt/orthoserve/bin/pip install --no-cache-dir --no-deps --prefix /project /source

FROM dependencies AS dependencies-cpu
RUN rm -f /opt/orthoserve/lib/*/site-packages/onnxruntime/capi/libonnxruntime_providers_cuda.so \
    /opt/orthoserve/lib/*/site-packages/onnxruntime/capi/libonnxruntime_providers_*tensorrt*.so

FROM dependencies AS dependencies-cuda
ARG PIP_INDEX_URL
COPY constraints-cuda.txt /source/
RUN /opt/orthoserve/bin/pip install --no-cache-dir -c /source/constraints.txt \
    -c /source/constraints-cuda.txt "onnxruntime-gpu[cuda,cudnn]"

FROM ${BASE} AS runtime
LABEL org.opencontainers.image.title="Orthoserve" \
      org.opencontainers.image.licenses="Apache-2.0 AND CC-BY-NC-SA-4.0"
ENV PATH=/opt/orthoserve/bin:$PATH \
    PYTHONDONTWRITEBYTECODE=1 \
    ORTHOSERVE_HOST=0.0.0.0
# The clone's own modes follow its owner's umask.
COPY --chmod=644 docker/healthcheck.py docker/orthanc/forward.py /opt/
USER 10001:10001
EXPOSE 8000 11112
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s CMD ["python", "/opt/healthcheck.py"]
ENTRYPOINT ["orthoserve"]
CMD ["serve"]

FROM runtime AS cuda
COPY --from=dependencies-cuda /opt/orthoserve /opt/orthoserve
COPY --from=project /project /opt/orthoserve
ENV ORTHOSERVE_DEVICE=cuda \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    CUDA_CACHE_DISABLE=1

FROM runtime AS cpu
COPY --from=dependencies-cpu /opt/orthoserve /opt/orthoserve
COPY --from=project /project /opt/orthoserve
