# docker build -t gpu-tests . && docker run --rm --gpus all gpu-tests
# The image has no shell, so this is for compiled tests, and pytest suites with their Python.
FROM scratch
COPY gpu-tests /gpu-tests
ENV KPACK_CACHE_DIR=/cache NVIDIA_DRIVER_CAPABILITIES=compute,utility
ENTRYPOINT ["/gpu-tests"]
