package io.prestolakehouse.iceberg.protocol;

import com.facebook.presto.spi.SchemaTableName;
import com.google.common.collect.Lists;
import io.prestolakehouse.catalogs.io.StorageFileIO;
import io.prestolakehouse.iceberg.metadata.IcebergProperties;
import io.prestolakehouse.iceberg.metadata.MetadataFiles;
import io.prestolakehouse.spi.catalog.PointerChange;
import io.prestolakehouse.spi.catalog.SwapOutcome;
import io.prestolakehouse.spi.catalog.TableCatalog;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;

/** Commits by writing a metadata file and pointing the catalog at it. */
public record PointerSwap(TableCatalog catalog, Storage storage) implements CommitProtocol {
    /** The {@link CommitProtocolFactory} of a catalog that needs nothing but {@link TableCatalog#swap}. */
    public static CommitProtocol of(QueryContext context) {
        return new PointerSwap(context.catalog(), context.storage());
    }

    @Override
    public Attempt prepare(SchemaTableName name, Optional<TableMetadata> base, TableMetadata next) {
        Optional<Location> expected =
                base.map(TableMetadata::metadataFileLocation).map(Location::of);
        return new Prepared(catalog, storage, name, base, next, expected, write(expected, next));
    }

    @Override
    public boolean commitsTogether() {
        return catalog.swapsTogether();
    }

    @Override
    public boolean sendTogether(Map<SchemaTableName, Attempt> attempts, BooleanSupplier stillWanted) {
        return catalog.swapTogether(
                attempts.values().stream()
                        .map(Prepared.class::cast)
                        .map(table ->
                                new PointerChange(table.name(), table.expected().orElseThrow(), table.location()))
                        .toList(),
                stillWanted);
    }

    public static String extension(TableMetadata metadata) {
        return TableMetadataParser.getFileExtension(
                metadata.property(TableProperties.METADATA_COMPRESSION, TableProperties.METADATA_COMPRESSION_DEFAULT));
    }

    /** Writes the metadata file that follows another, and tells no catalog. */
    public Location write(Optional<Location> previous, TableMetadata next) {
        Location location =
                IcebergProperties.metadataDirectory(next).child(MetadataFiles.nextName(previous) + extension(next));
        try {
            TableMetadataParser.write(next, new StorageFileIO(storage).newOutputFile(location.toString()));
        } catch (RuntimeException e) {
            try {
                storage.delete(location);
            } catch (RuntimeException another) {
                e.addSuppressed(another);
            }
            throw e;
        }
        return location;
    }

    /** {@code location} is the metadata file that holds {@code next}. */
    private record Prepared(
            TableCatalog catalog,
            Storage storage,
            SchemaTableName name,
            Optional<TableMetadata> base,
            TableMetadata next,
            Optional<Location> expected,
            Location location)
            implements Attempt {
        @Override
        public boolean send(BooleanSupplier stillWanted) {
            if (expected.isPresent()) {
                return catalog.swap(name, expected.get(), location, stillWanted);
            }
            boolean wanted = stillWanted.getAsBoolean();
            if (wanted) {
                catalog.register(name, new TableEntry.Located(IcebergProperties.FORMAT_NAME, location));
            }
            return wanted;
        }

        @Override
        public SwapOutcome findOutcome(TableMetadata latest) {
            List<Location> earlier = Lists.transform(latest.previousFiles(), entry -> Location.of(entry.file()));
            if (location.equals(MetadataFiles.locationOf(latest)) || earlier.contains(location)) {
                return SwapOutcome.APPLIED;
            }
            // While the pointer stands where it stood, a request that was not answered may still arrive.
            return expected.filter(earlier::contains).isPresent() ? SwapOutcome.REJECTED : SwapOutcome.UNKNOWN;
        }

        @Override
        public void cleanUp(SwapOutcome outcome) {
            if (outcome == SwapOutcome.REJECTED) {
                storage.delete(location);
            } else if (outcome == SwapOutcome.APPLIED && !catalog.keepsHistory()) {
                CatalogUtil.deleteRemovedMetadataFiles(new StorageFileIO(storage), base.orElse(null), next);
            }
        }
    }
}
