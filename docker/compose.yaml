# Presto with the plugin, an S3 store and an Iceberg REST catalog, for trying things out.
# The keys are no secret and Presto asks for no password, so its port is published only on the loopback address.
name: presto-lakehouse

services:
  presto:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    ports:
      - "127.0.0.1:${PRESTO_PORT:-8080}:8080"
    environment:
      S3_ACCESS_KEY: &access-key lakehouse
      S3_SECRET_KEY: &secret-key lakehouse-secret
    volumes:
      - ./catalog/lakehouse.properties:/opt/presto-server/etc/catalog/lakehouse.properties:ro
    depends_on:
      s3:
        condition: service_started
      rest:
        condition: service_healthy

  s3:
    image: andrewgaul/s3proxy:latest
    environment:
      S3PROXY_AUTHORIZATION: aws-v2-or-v4
      S3PROXY_IDENTITY: *access-key
      S3PROXY_CREDENTIAL: *secret-key
      S3PROXY_IGNORE_UNKNOWN_HEADERS: "true"
    volumes:
      # Each directory in /data is a bucket.
      - warehouse:/data/warehouse

  rest:
    image: apache/iceberg-rest-fixture:1.10.1
    environment:
      CATALOG_WAREHOUSE: s3://warehouse/
      CATALOG_IO__IMPL: org.apache.iceberg.aws.s3.S3FileIO
      CATALOG_S3_ENDPOINT: http://s3:80
      CATALOG_S3_PATH__STYLE__ACCESS: "true"
      CATALOG_URI: jdbc:sqlite:/tmp/catalog.db
      AWS_ACCESS_KEY_ID: *access-key
      AWS_SECRET_ACCESS_KEY: *secret-key
      AWS_REGION: us-east-1
    volumes:
      - catalog:/tmp
    depends_on:
      - s3

volumes:
  warehouse:
  catalog:
