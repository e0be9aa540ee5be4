package io.prestolakehouse.iceberg.files;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.base.Throwables;
import io.prestolakehouse.core.LakehouseErrorCode;
import io.prestolakehouse.core.catalog.EmbeddedCatalog;
import io.prestolakehouse.core.catalog.SharingConfig;
import io.prestolakehouse.core.catalog.TableSearch;
import io.prestolakehouse.core.storage.Locations;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.table.TableEntry;
import io.prestolakehouse.iceberg.IcebergServices;
import io.prestolakehouse.iceberg.IcebergTable;
import io.prestolakehouse.iceberg.IcebergTables;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Finds out which files the other tables of the catalog use. Any table can name any file, so this reads the manifests
 * of all of them. A search that would go beyond the bounds of its {@link SharingConfig} fails, so that nothing is
 * deleted.
 */
final class OtherTables {
    private final IcebergServices services;
    private final TableSearch tables;
    private final SchemaTableName self;

    /** @param self left out of the search, unless it has been dropped */
    OtherTables(IcebergServices services, SchemaTableName self) {
        this.services = services;
        this.tables = new TableSearch(services.catalog(), services.sharing(), self);
        this.self = self;
    }

    /** Removes from {@code files}, which are keyed by {@link Storage#canonical} location, those that another table uses. */
    void removeUsed(Map<String, ?> files) {
        removeUsed(files, Optional.of(self));
    }

    /** The name may be another table's by now. */
    void removeUsedAfterDrop(Map<String, ?> files) {
        removeUsed(files, Optional.empty());
    }

    /** The other Iceberg tables, one at a time, less those whose metadata file is missing or corrupt. */
    void forEach(Consumer<IcebergTable> action) {
        tables.search(Optional.of(self), (name, entry) -> {
            if (entry.format().equals(EmbeddedCatalog.NATIVE_FORMAT)) {
                open(name, entry).ifPresent(action);
            }
        });
    }

    /** A missing or corrupt file stays so, whereas storage that failed may answer the next time. */
    static void rethrowUnlessDamage(RuntimeException failure) {
        boolean passing = Throwables.getCausalChain(failure).stream()
                .anyMatch(cause -> cause instanceof TableSearch.Stopped
                        || (cause instanceof PrestoException known
                                && Stream.of(
                                                StandardErrorCode.PERMISSION_DENIED,
                                                LakehouseErrorCode.LAKEHOUSE_STORAGE_ERROR,
                                                LakehouseErrorCode.LAKEHOUSE_CATALOG_ERROR)
                                        .anyMatch(code -> code.toErrorCode().equals(known.getErrorCode()))));
        if (passing) {
            throw failure;
        }
    }

    private void removeUsed(Map<String, ?> files, Optional<SchemaTableName> leftOut) {
        if (files.isEmpty()) {
            return;
        }
        Storage storage = services.storage();
        tables.search(leftOut, (name, entry) -> {
            if (files.isEmpty() || entry.location().isEmpty()) {
                return;
            }
            String location = storage.canonical(entry.location());
            if (!entry.format().equals(EmbeddedCatalog.NATIVE_FORMAT)) {
                // A table of another format owns all that lies in its directory.
                files.keySet().removeIf(file -> Locations.isInside(file, location));
                return;
            }
            files.remove(location);
            open(name, entry)
                    .ifPresent(table -> ReachableFiles.forEach(
                            table,
                            file -> {
                                tables.checkTime();
                                files.remove(storage.canonical(file));
                            },
                            OtherTables::rethrowUnlessDamage));
        });
    }

    private Optional<IcebergTable> open(SchemaTableName name, TableEntry entry) {
        try {
            return Optional.of(new IcebergTable(name, IcebergTables.metadata(services.storage(), entry), services));
        } catch (RuntimeException e) {
            rethrowUnlessDamage(e);
            return Optional.empty();
        }
    }
}
