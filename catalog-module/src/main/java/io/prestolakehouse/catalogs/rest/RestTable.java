package io.prestolakehouse.catalogs.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import io.prestolakehouse.core.catalog.EmbeddedCatalog;
import io.prestolakehouse.iceberg.LoadedTable;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/** A table as a REST catalog sent it. Its metadata is parsed on first use, so that a broken table can still be dropped. */
final class RestTable implements LoadedTable {
    private final String location;
    private final Supplier<TableMetadata> metadata;

    RestTable(JsonNode answer) {
        String file = answer.path("metadata-location").asText("");
        JsonNode json = answer.path("metadata");
        this.location = file;
        this.metadata = Suppliers.memoize(() -> TableMetadataParser.fromJson(file, json));
    }

    @Override
    public String format() {
        return EmbeddedCatalog.NATIVE_FORMAT;
    }

    @Override
    public String location() {
        return location;
    }

    @Override
    public TableMetadata metadata() {
        return metadata.get();
    }
}
