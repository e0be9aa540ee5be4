package io.prestolakehouse.iceberg.load;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.security.AccessDeniedException;
import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import io.prestolakehouse.iceberg.maintenance.ReachableFiles;
import io.prestolakehouse.iceberg.maintenance.TableDirectories;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.metadata.MetadataFiles;
import io.prestolakehouse.iceberg.table.IcebergServices;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.runtime.security.AccessRules;
import io.prestolakehouse.runtime.security.TablePrivilege;
import io.prestolakehouse.runtime.security.UniformRules;
import io.prestolakehouse.spi.Cancellation;
import io.prestolakehouse.spi.LakehouseErrorCode;
import io.prestolakehouse.spi.catalog.TableCatalog;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.StorageRefusedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/** The tables of the catalog that a user does not own. Rules go by name, so a second name for their files would bypass them. */
public final class ProtectedTables {
    private final QueryContext context;
    private final Set<Location> directories = new HashSet<>();

    /** Those that may have files anywhere. Every engine's import leaves a name mapping. */
    private final List<IcebergTable> importers = new ArrayList<>();

    private ProtectedTables(QueryContext context) {
        this.context = context;
    }

    public ProtectedTables(AccessRules rules, IcebergServices services, QueryContext context) {
        this(context);
        if (rules != UniformRules.ALLOW_ALL) {
            addAll(name -> !rules.allows(context, TablePrivilege.OWNERSHIP, name), services);
        }
    }

    public static ProtectedTables of(
            Predicate<SchemaTableName> isProtected, IcebergServices services, QueryContext context) {
        ProtectedTables tables = new ProtectedTables(context);
        tables.addAll(isProtected, services);
        return tables;
    }

    /** Refuses a location in or around such a table. */
    public void checkDirectory(Location location) {
        Location place = place(location);
        if (isHeld(place)
                || directories.stream()
                        .anyMatch(directory -> directory.isInside(place) && exists(location, place, directory))) {
            throw denied(location);
        }
    }

    void checkFiles(List<SourceFile> files) {
        files.stream().filter(file -> isHeld(file.place())).findFirst().ifPresent(file -> {
            throw denied(file.location());
        });
        if (!importers.isEmpty()) {
            checkNotImported(Maps.transformValues(Maps.uniqueIndex(files, SourceFile::place), SourceFile::location));
        }
    }

    /** Refuses a table that names, in any snapshot, a file that such a table has imported or holds in its directories. */
    public void checkFilesOf(IcebergTable table) {
        if (directories.isEmpty()) {
            return;
        }
        // Judged after the walk, which would take a refusal for an unreadable manifest.
        Set<Location> files = new HashSet<>();
        ReachableFiles.forEach(table, files::add, ProtectedTables::rethrowIfPassing);
        // Tables may share a data path, so a file in the table's own directories is not another's for lying there.
        List<Location> own =
                TableDirectories.of(table).all().stream().map(this::place).toList();
        Map<Location, Location> byPlace = new HashMap<>();
        for (Location file : files) {
            Cancellation.check();
            try {
                byPlace.put(place(file), file);
            } catch (RuntimeException e) {
                rethrowIfPassing(e);
            }
        }
        byPlace.forEach((place, file) -> {
            if (own.stream().noneMatch(place::isInside) && isHeld(place)) {
                throw denied(file);
            }
        });
        checkNotImported(byPlace);
    }

    private void checkNotImported(Map<Location, Location> byPlace) {
        List<Location> used = new ArrayList<>();
        for (IcebergTable table : importers) {
            Cancellation.check();
            ReachableFiles.forEach(
                    table,
                    location ->
                            Optional.ofNullable(byPlace.get(place(location))).ifPresent(used::add),
                    ProtectedTables::rethrowIfPassing);
            if (!used.isEmpty()) {
                throw denied(used.get(0));
            }
        }
    }

    private void addAll(Predicate<SchemaTableName> isProtected, IcebergServices services) {
        TableCatalog catalog = context.catalog();
        catalog.listSchemas().stream()
                .flatMap(schema -> catalog.listEntries(schema).stream())
                .filter(listed -> isProtected.test(listed.name()))
                .forEach(listed -> listed.entry().get().ifPresent(entry -> add(listed.name(), entry, services)));
    }

    private void add(SchemaTableName name, TableEntry entry, IcebergServices services) {
        Cancellation.check();
        Location location = entry.location();
        boolean iceberg = entry.format().equals(IcebergProperties.FORMAT_NAME);
        if (!location.toString().isEmpty()) {
            Location directory = iceberg ? location.parent() : location;
            directories.add(place(
                    iceberg && directory.name().equals(MetadataFiles.DIRECTORY) ? directory.parent() : directory));
        }
        if (iceberg) {
            try {
                TableMetadata metadata = IcebergTables.metadata(context.storage(), entry);
                IcebergTable table = new IcebergTable(name, metadata, services, context);
                TableDirectories.of(table).all().forEach(directory -> directories.add(place(directory)));
                if (metadata.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING)) {
                    importers.add(table);
                }
            } catch (RuntimeException e) {
                rethrowIfPassing(e);
            }
        }
    }

    /** A table that can never be read here shows nobody a row, and must not stop every import. */
    private static void rethrowIfPassing(RuntimeException failure) {
        Cancellation.check();
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            if (cause instanceof PrestoException known
                    && !(cause instanceof StorageRefusedException)
                    && known.getErrorCode().equals(LakehouseErrorCode.LAKEHOUSE_STORAGE_ERROR.toErrorCode())) {
                // The cause would name a table that the user may not see.
                throw new PrestoException(
                        LakehouseErrorCode.LAKEHOUSE_STORAGE_ERROR,
                        "Storage failed while looking whether another user's table has these files. Run the call again");
            }
        }
    }

    private boolean exists(Location location, Location place, Location inside) {
        return context.storage()
                .stat(location.child(
                        inside.toString().substring(place.child("").toString().length())))
                .isPresent();
    }

    private boolean isHeld(Location place) {
        for (Location above = place; !above.name().isEmpty(); above = above.parent()) {
            if (directories.contains(above)) {
                return true;
            }
        }
        return false;
    }

    private Location place(Location location) {
        return SourceFile.placeOf(location, context.storage());
    }

    private AccessDeniedException denied(Location location) {
        return new AccessDeniedException(
                "%s belongs to a table of this catalog that user %s does not own".formatted(location, context.user()));
    }
}
