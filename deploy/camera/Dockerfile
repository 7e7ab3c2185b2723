# skelwatch-camera with its default estimator. Build it with api/python as the context.
FROM python:3.12-slim-bookworm
# MediaPipe imports OpenCV, which links to these.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgl1 libglib2.0-0 \
    && rm -rf /var/lib/apt/lists/*
COPY . /src
RUN pip install --no-cache-dir '/src[camera]' && rm -r /src
# MediaPipe also imports Matplotlib, which wants a folder that it can write to.
ENV MPLCONFIGDIR=/tmp/matplotlib
USER 65532:65532
ENTRYPOINT ["skelwatch-camera"]
