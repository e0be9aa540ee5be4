package io.prestolakehouse.hudi;

import com.facebook.airlift.units.DataSize;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.security.AccessDeniedException;
import io.prestolakehouse.catalogs.sharing.FileSharing;
import io.prestolakehouse.catalogs.sharing.FootprintBuilder;
import io.prestolakehouse.catalogs.sharing.Footprints;
import io.prestolakehouse.catalogs.sharing.ReferenceReader;
import io.prestolakehouse.catalogs.sharing.SharingConfig;
import io.prestolakehouse.catalogs.sharing.TableHome;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Stands in for Iceberg in a search for shared files: each of its tables uses {@link #files}. */
public final class AdoptingTables implements ReferenceReader {
    public final List<String> files = new ArrayList<>();

    public boolean forbidden;

    /** It remembers nothing, as if each search came after a restart. */
    public FileSharing sharing() {
        return new FileSharing(new Footprints(new SharingConfig().setCacheSize(DataSize.valueOf("0B"))), this);
    }

    @Override
    public boolean reads(TableEntry entry) {
        return entry.format().equals("iceberg");
    }

    @Override
    public boolean isVersion(TableEntry entry) {
        return false;
    }

    @Override
    public Optional<Location> likelyRoot(TableEntry entry) {
        return Optional.of(entry.location());
    }

    @Override
    public boolean read(SchemaTableName name, TableEntry entry, QueryContext context, FootprintBuilder footprint) {
        if (forbidden) {
            throw new AccessDeniedException("not yours");
        }
        footprint.begin(new TableHome(entry.location(), entry.location(), Set.of(entry.location())));
        files.stream().map(Location::of).forEach(footprint::add);
        return true;
    }
}
