package io.prestolakehouse.catalogs.sharing;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.catalogs.sharing.Footprints.Subject;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.storage.Location;
import java.util.Set;
import java.util.UUID;

/**
 * A table that has files in the directories of another, as a {@link SharersFile} holds it.
 *
 * @param id new each time that it is recorded, so that a search drops only what it has checked
 * @param user who saw it, or the empty string if the catalog answers all users alike
 * @param root tells it after a rename. Spelt as the empty string if unknown
 * @param adopts whether it names such files outside its own directories
 * @param directories those of its own that overlap the other's
 */
record Sharer(
        String id,
        String catalog,
        String user,
        SchemaTableName name,
        Location root,
        boolean adopts,
        Set<Location> directories) {
    static Sharer of(
            SchemaTableName name, Location root, boolean adopts, Set<Location> directories, QueryContext context) {
        return new Sharer(
                UUID.randomUUID().toString(),
                context.catalog().identity(),
                Subject.of(name, context).user().orElse(""),
                name,
                root,
                adopts,
                directories);
    }

    boolean isSameTable(Sharer other) {
        return catalog.equals(other.catalog) && name.equals(other.name) && root.equals(other.root);
    }

    boolean saysTheSame(Sharer other) {
        return isSameTable(other) && adopts == other.adopts && directories.equals(other.directories);
    }
}
