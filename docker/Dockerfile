# Presto with the plugin. Build the plugin first, then from the project's root:
#   docker build -f docker/Dockerfile -t presto-lakehouse .
FROM eclipse-temurin:17-jdk AS plugin
WORKDIR /plugin
COPY presto-lakehouse-connector/target/presto-lakehouse-connector-*-plugin.zip /plugin.zip
RUN jar xf /plugin.zip

FROM prestodb/presto:0.296
COPY --from=plugin /plugin/lakehouse /opt/presto-server/plugin/lakehouse
