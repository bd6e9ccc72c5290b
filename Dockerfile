FROM python:3.12-slim AS build
WORKDIR /source
COPY . .
ARG EXTRAS=parquet,s3,prolific,sso
RUN python -m venv /opt/goldalign && /opt/goldalign/bin/pip install --no-cache-dir -c requirements.lock ".[$EXTRAS]"

FROM python:3.12-slim
RUN apt-get update && apt-get install -y --no-install-recommends wordnet-base && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home goldalign && install -d -o goldalign /data
COPY --from=build /opt/goldalign /opt/goldalign
ENV PATH=/opt/goldalign/bin:$PATH GOLDALIGN_HOME=/data PYTHONUNBUFFERED=1
USER goldalign
VOLUME /data
EXPOSE 8000
CMD ["goldalign", "serve", "--host", "0.0.0.0"]
